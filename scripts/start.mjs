// Opens the extension in an editor with a profile of its own: npm start [-- FOLDER]
import { spawnSync } from "node:child_process";
import { statSync } from "node:fs";
import path from "node:path";
import { fail, projectRoot, readJson } from "./lib/project.mjs";

const folder = path.resolve(process.env.INIT_CWD ?? ".", process.argv[2] ?? projectRoot);
if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) fail(`${folder} is not a folder.`);

await import("./package.mjs");
const { default: semver } = await import("semver");
const { createProfile } = await import("../test/support/profile.mjs");
const { cacheDir, pinnedCodex } = await import("../test/support/sandbox.mjs");
const { launchEditor, restoreUserPath } = await import("./lib/launch.mjs");

restoreUserPath();
const pinned = readJson("package.json").devDependencies["@openai/codex"];
const own = semver.coerce(spawnSync("codex --version", { shell: true, encoding: "utf8" }).stdout);
const useOwn = own && semver.gte(own, pinned);
console.log(useOwn ? `Using your Codex ${own}.` : `Using the project's Codex ${pinned}.`);

await launchEditor({
  folder,
  env: process.env,
  profile: createProfile(path.join(cacheDir, "editor"), {
    "codexThreads.codexPath": useOwn ? undefined : pinnedCodex(),
  }),
});
