import { chmodSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import path from "node:path";
import { beforeEach, describe, expect, test } from "vitest";
import { projectRoot } from "../../../scripts/lib/project.mjs";
import { locateCodex } from "../../../src/server/codex/locate";
import { behindShim, PLATFORM } from "../../../src/server/codex/npmPackage";
import { CODEX_VERSION } from "../../../src/server/codex/version";
import { fakeCodex } from "../../support/fakeCodex";
import { pinnedCodex, scratchDir, writeFiles } from "../../support/sandbox.mjs";

let root;
beforeEach(() => {
  root = scratchDir();
  return () => rmSync(root, { recursive: true });
});

const at = (name) => path.join(root, name);
const codexAt = (name, options) => fakeCodex(at(name), options);
const installed = () => codexAt(`storage/${CODEX_VERSION}/vendor/target/bin/codex`);
const locate = (setting, dirs = [], folder = at("work")) =>
  locateCodex(setting, {
    folder,
    installDir: at("storage"),
    env: { HOME: at("home"), PATH: dirs.join(path.delimiter) },
  });

test("npm's own shim leads to the native executable", async () => {
  expect(await locate("", [path.join(projectRoot, "node_modules", ".bin")])).toBe(pinnedCodex());
});

describe.skipIf(process.platform === "win32")("finding Codex", () => {
  test("takes the setting, then PATH, then the installed copy", async () => {
    const [set, onPath, named, ours] = [
      codexAt("home/mine"),
      codexAt("bin/codex"),
      codexAt("bin/beta"),
      installed(),
    ];

    expect(await locate(set, [at("bin")])).toBe(set);
    expect(await locate("~/mine", [at("bin")])).toBe(set);
    expect(await locate("beta", [at("bin")])).toBe(named);
    expect(await locate("", [at("none"), at("bin")])).toBe(onPath);
    expect(await locate("", [at("none")])).toBe(ours);
  });

  test("reports one that is too old, and passes over it once ours is installed", async () => {
    const old = codexAt("bin/codex", { version: "0.177.3-alpha.1" });
    const tooOld = { status: { state: "tooOld", version: "0.177.3-alpha.1" } };

    await expect(locate("", [at("bin")])).rejects.toMatchObject(tooOld);
    const ours = installed();
    expect(await locate("", [at("bin")])).toBe(ours);
    await expect(locate(old)).rejects.toThrow("Correct or clear codexThreads.codexPath.");
  });

  test("says what is wrong with a setting, and does not fall back", async () => {
    installed();
    chmodSync(codexAt("locked"), 0o644);

    await expect(locate(at("none"))).rejects.toThrow("is neither the full path");
    await expect(locate(at("locked"))).rejects.toThrow("does not run (EACCES)");
    await expect(locate(process.execPath)).rejects.toThrow("is not Codex");
  });

  test("takes nothing from the workspace or a relative path", async () => {
    const theirs = codexAt("work/bin/codex");
    codexAt("elsewhere/codex");
    mkdirSync(at("links"));
    symlinkSync(theirs, at("links/codex"));
    symlinkSync(at("work/bin"), at("linked-dir"));
    const relative = path.relative(process.cwd(), at("elsewhere"));
    const missing = { status: { state: "missing" } };

    await expect(
      locate("", ["", ".", "bin", relative, at("work/bin"), at("links"), at("linked-dir")]),
    ).rejects.toMatchObject(missing);
    await expect(locate(path.join(relative, "codex"))).rejects.toMatchObject(missing);
  });

  test("still finds the user's own when the workspace is their home", async () => {
    const own = codexAt("home/.local/bin/codex");

    expect(await locate("", [path.dirname(own)], at("home"))).toBe(own);
  });

  const launcher = "node_modules/@openai/codex/bin/codex.js";
  const backslashed = launcher.replaceAll("/", "\\");
  test.for([
    [
      "npm on Windows",
      `@ECHO off\r\n"%_prog%"  "%dp0%\\${backslashed}" %*\r\n`,
      "node_modules/@openai/codex/",
    ],
    ["Yarn on Windows", `@"%~dp0\\${backslashed}"   %*\r\n`, ""],
    ["pnpm", `#!/bin/sh\nexec node  "$basedir/${launcher}" "$@"\n`, ""],
  ])("sees through the shim of %s", async ([, shim, nesting]) => {
    writeFiles(root, { shim, [launcher]: "" });
    const native = codexAt(`${nesting}node_modules/@openai/codex-${PLATFORM}/vendor/target/bin/codex`);

    expect(await behindShim(at("shim"))).toBe(native);
  });
});
