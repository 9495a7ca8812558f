import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { projectRoot } from "../../scripts/lib/project.mjs";
import { cacheDir } from "../support/sandbox.mjs";
import { say, usage } from "../support/scriptedModel.mjs";
import { scriptedSandbox } from "../support/server";

/** `npm run bench -- --live` for a user whose own account is the scripted model. */
function benchLive(sandbox, answer) {
  const { CHROMIUM_PATH, CODEX_THREADS_PACKAGED } = process.env;
  const env = { ...sandbox.env, CHROMIUM_PATH, CODEX_THREADS_PACKAGED, CODEX_THREADS_CACHE: cacheDir };
  return new Promise((resolve) => {
    const done = (error, stdout, stderr) => resolve({ failed: Boolean(error), output: stdout + stderr });
    execFile(process.execPath, ["scripts/bench.mjs", "--live"], { cwd: projectRoot, env }, done).stdin.end(
      answer,
    );
  });
}

test("the live benchmark says what it will spend, and spends nothing without a yes", async () => {
  const { model, sandbox } = await scriptedSandbox();

  const { failed, output } = await benchLive(sandbox, "");

  expect(output).toMatch(/6 one-line messages.*90,000 input tokens.*Nothing was sent/s);
  expect(failed).toBe(true);
  expect(model.requests).toEqual([]);
});

test("the live benchmark reports each profile's tokens, and leaves the account as it was", async () => {
  const { model, sandbox } = await scriptedSandbox();
  const config = () => readFileSync(path.join(sandbox.codexHome, "config.toml"), "utf8");
  const configBefore = config();
  model.fallback = (request) => [
    say("ready"),
    usage(JSON.stringify(request).length > 38_000 ? 12_000 : 6000),
  ];

  const { failed, output } = await benchLive(sandbox, "yes\n");

  expect(output).toMatch(/Input tokens +\| 12,000 +\| 6,000 +\| 0.50 ×/);
  expect(output).toMatch(/First token, ms +\| [1-9]/);
  expect(failed).toBe(false);
  expect(model.requests).toHaveLength(6);
  expect(config()).toBe(configBefore);
  const stored = readdirSync(path.join(sandbox.codexHome, "sessions"), { recursive: true });
  expect(stored.filter((name) => name.endsWith(".jsonl"))).toEqual([]);
});
