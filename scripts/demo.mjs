// Opens the extension on a sample project, with the real Codex and a scripted model. Needs no account.
import { homedir } from "node:os";
import path from "node:path";
import { fail } from "./lib/project.mjs";

await import("./package.mjs");
const { createSample, demoSettings, installGuide, removeWorktrees } =
  await import("../test/support/demo.mjs");
const { demoReply, demoTitle } = await import("../test/support/demoModel.mjs");
const { createProfile } = await import("../test/support/profile.mjs");
const { onPath } = await import("../test/support/programs.mjs");
const { createSandbox, pinnedCodex } = await import("../test/support/sandbox.mjs");
const { startScriptedModel } = await import("../test/support/scriptedModel.mjs");
const { launchEditor, restoreUserPath } = await import("./lib/launch.mjs");

if (!onPath("git")) fail("The demo needs Git. Install it, and run this again.");

const sandbox = createSandbox(await startScriptedModel({ fallback: demoReply, title: demoTitle }));
const folder = path.join(sandbox.root, "shop");
process.on("exit", () => {
  try {
    removeWorktrees(folder, homedir());
  } finally {
    sandbox.remove();
  }
});
createSample(folder);
const profile = createProfile(path.join(sandbox.root, "editor"), {
  ...demoSettings,
  "codexThreads.codexPath": pinnedCodex(),
});
installGuide(profile.dir);

restoreUserPath();
await launchEditor({
  folder,
  env: { ...process.env, CODEX_HOME: sandbox.codexHome },
  profile,
  firstStep: "Follow the README in the editor: a tour of four steps, with a scripted model.",
});
process.exit();
