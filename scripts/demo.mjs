// Opens the extension on a sample workspace, with the real Codex and a scripted model. Needs no account.
import path from "node:path";

await import("./package.mjs");
const { demoFiles, demoReply, demoSettings, demoTitle } = await import("../test/support/demo.mjs");
const { createProfile } = await import("../test/support/profile.mjs");
const { createSandbox, pinnedCodex } = await import("../test/support/sandbox.mjs");
const { startScriptedModel } = await import("../test/support/scriptedModel.mjs");
const { launchEditor, restoreUserPath } = await import("./lib/launch.mjs");

const model = await startScriptedModel();
const sandbox = createSandbox(model, { files: demoFiles });
model.fallback = demoReply(sandbox.workspace);
model.title = demoTitle(sandbox.workspace);
process.on("exit", sandbox.remove);

restoreUserPath();
console.log("\nThis demo's model is a script: send any message, and it walks through one fix.");
console.log("README.md in its workspace has more to try.");
await launchEditor({
  folder: sandbox.workspace,
  env: { ...process.env, CODEX_HOME: sandbox.codexHome },
  profile: createProfile(path.join(sandbox.root, "editor"), {
    ...demoSettings,
    "codexThreads.codexPath": pinnedCodex(),
  }),
});
process.exit();
