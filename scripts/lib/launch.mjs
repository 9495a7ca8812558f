import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync } from "node:fs";
import path from "node:path";
import { resolveCliPathFromVSCodeExecutablePath } from "@vscode/test-electron";
import { startCodeServer } from "../../test/support/codeServer.mjs";
import {
  fetchCodeServer,
  fetchDesktopCode,
  hasDisplay,
  installedCodeServer,
  onPath,
  Unavailable,
} from "../../test/support/programs.mjs";
import { fail, packageFile } from "./project.mjs";

const OPEN_CHAT = 'In the editor, press F1 and run "Codex Threads: Open Chat".';

/** Takes the folders that `npm run` put there off PATH, where they would hide the user's own programs. */
export function restoreUserPath() {
  const dirs = process.env.PATH.split(path.delimiter);
  process.env.PATH = dirs.filter((dir) => !/node_modules[\\/]\.bin$/.test(dir)).join(path.delimiter);
}

/** Opens the packaged extension on a folder, in the best editor to be had. Returns when that has closed. */
export async function launchEditor(launch) {
  try {
    const installed = installedDesktopCode();
    if (installed) return await openDesktop(installed, launch);
    const codeServer = installedCodeServer();
    const fetched = !codeServer && (await fetchDesktopCode());
    if (fetched) await openDesktop(resolveCliPathFromVSCodeExecutablePath(fetched), launch);
    else await serve(codeServer ?? fetchCodeServer(), launch);
  } catch (error) {
    if (!(error instanceof Unavailable)) throw error;
    fail(`No editor could be had. ${error.message}\nOr install ${packageFile} in a VS Code of your own.`);
  }
}

/** Keeps listening, because Ctrl+C arrives twice: from the terminal, and passed on by npm. */
const interrupted = () =>
  new Promise((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, resolve);
  });

function installedDesktopCode() {
  const inApplications = "/Applications/Visual Studio Code.app/Contents/Resources/app/bin/code";
  const cli = onPath("code", "code-insiders", "codium") ?? [inApplications].find(existsSync);
  // Over SSH and in WSL, `code` only forwards to an editor elsewhere, which would not take our profile.
  const forwards = cli?.includes("remote-cli") || (process.env.WSL_DISTRO_NAME && cli?.startsWith("/mnt/"));
  return hasDisplay() && !forwards ? cli : undefined;
}

async function openDesktop(cli, { folder, profile, env, firstStep = OPEN_CHAT }) {
  const code = async (...args) => {
    const words = [cli, ...profile.args, ...args];
    const options = { env, stdio: "inherit" };
    // On Windows the launcher is a batch file.
    const child =
      process.platform === "win32"
        ? spawn(words.map((word) => `"${word}"`).join(" "), { ...options, shell: true })
        : spawn(cli, words.slice(1), options);
    const [status] = await once(child, "exit");
    if (status !== 0) fail(`${cli} failed: see its message above.`);
  };
  await code("--install-extension", packageFile, "--force");
  console.log(`\n${firstStep} Close the window to stop.`);
  await Promise.race([code("--new-window", "--wait", folder), interrupted()]);
}

async function serve(codeServer, { folder, profile, env, firstStep = OPEN_CHAT }) {
  const password = randomBytes(16).toString("hex");
  const server = await startCodeServer(codeServer, { profile, env, password, extension: packageFile });
  console.log(`
  Open      ${server.url}/?${new URLSearchParams({ folder })}
  Password  ${password}

${firstStep} Ctrl+C here stops the editor.`);
  await Promise.race([server.exited, interrupted()]);
  await server.stop();
}
