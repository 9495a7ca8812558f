// Runs before anything is installed, so it imports only what comes with Node.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

export const projectRoot = fileURLToPath(new URL("../..", import.meta.url));
export const packageFile = path.join(projectRoot, "codex-threads.vsix");

export const readJson = (...names) => JSON.parse(readFileSync(path.resolve(projectRoot, ...names), "utf8"));

export function fail(message) {
  console.error(`\n${message}`);
  process.exit(1);
}

/** Installs the lockfile's packages, unless they are all there already. */
export function installDependencies() {
  const record = path.join(projectRoot, "node_modules", ".package-lock.json");
  const installed = existsSync(record) ? readJson(record).packages : {};
  const upToDate = Object.entries(readJson("package-lock.json").packages).every(
    ([name, { version, optional }]) => !name || optional || installed[name]?.version === version,
  );
  if (upToDate) return;
  console.log("Installing dependencies…");
  // Through a shell, because on Windows npm is a batch file.
  const { status } = spawnSync(
    "npm install --no-save --include=dev --include=optional --no-audit --no-fund",
    {
      cwd: projectRoot,
      shell: true,
      stdio: "inherit",
    },
  );
  if (status !== 0) fail("The dependencies could not be installed: see npm's message above.");
}
