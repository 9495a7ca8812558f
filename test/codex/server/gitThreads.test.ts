import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { writeFiles } from "../../support/sandbox.mjs";
import { run } from "../../support/scriptedModel.mjs";
import { scriptedSandbox } from "../../support/server";
import { openSession } from "../../support/session";

test.runIf(process.platform !== "win32")(
  "Codex's own Git uses one thread, and the model's is left as it is",
  async () => {
    const { model, sandbox } = await scriptedSandbox({
      tables: '[shell_environment_policy.set]\nMINE = "kept"',
    });
    const { root, workspace, env } = sandbox;
    const git = execFileSync("sh", ["-c", "command -v git"], { encoding: "utf8" }).trim();
    execFileSync(git, ["init", "--quiet"], { cwd: workspace, env });
    const log = path.join(root, "settings-of-status");
    const note = `case "$*" in *" status "*) "${git}" config core.preloadIndex >> "${log}";; esac`;
    writeFiles(root, { "bin/git": `#!/bin/sh\n${note}\nexec "${git}" "$@"\n` });
    chmodSync(path.join(root, "bin/git"), 0o755);
    env.PATH = `${root}/bin:${env.PATH}`;

    const chat = await (await openSession(sandbox)).show();
    model.script(async () => {
      await expect.poll(() => existsSync(log) && readFileSync(log, "utf8")).toBeTruthy();
      return run('echo "$MINE $(git config --default unset core.preloadIndex 2>&1)" > seen');
    });
    await chat.turn();
    expect(readFileSync(log, "utf8")).toMatch(/^false\n/);
    expect(readFileSync(path.join(workspace, "seen"), "utf8")).toBe("kept unset\n");
  },
);
