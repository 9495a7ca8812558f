import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, realpathSync, rmSync, statSync } from "node:fs";
import path from "node:path";
import { cacheDir } from "./sandbox.mjs";

const CODE_SERVER_VERSION = "4.114.0";

/** A program that this machine lacks. The message says how to get it. */
export class Unavailable extends Error {}

const isFile = (file) => statSync(file, { throwIfNoEntry: false })?.isFile();

/** The first of these programs that is on PATH. */
export function onPath(...names) {
  const dirs = (process.env.PATH ?? "").split(path.delimiter).filter((dir) => path.isAbsolute(dir));
  const endings = process.platform === "win32" ? [".exe", ".cmd"] : [""];
  return names
    .flatMap((name) => dirs.flatMap((dir) => endings.map((ending) => path.join(dir, name + ending))))
    .find(isFile);
}

export function findChromium() {
  const found =
    process.env.CHROMIUM_PATH ??
    onPath("chromium-headless-shell", "google-chrome", "chromium", "chromium-browser") ??
    [
      "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
      "/Applications/Chromium.app/Contents/MacOS/Chromium",
    ].find(isFile);
  if (found) return found;
  throw new Unavailable(
    "Chromium was not found. Install it or Chrome (on Debian: apt-get install chromium-headless-shell), " +
      "or set CHROMIUM_PATH to its executable.",
  );
}

/** The command line of the `code-server` on PATH, if there is one. */
export function installedCodeServer() {
  const program = onPath("code-server");
  return program && (condaCodeServer(path.resolve(realpathSync(program), "../..")) ?? [program]);
}

/** The command line of the tested code-server, which is fetched from conda-forge on first use. */
export function fetchCodeServer() {
  const prefix = path.join(cacheDir, `code-server-${CODE_SERVER_VERSION}`);
  const cached = condaCodeServer(prefix);
  if (cached && spawnSync(cached[0], ["--check", cached[1]]).status === 0) return cached;

  if (process.platform === "win32") throw new Unavailable("code-server does not run on Windows: use WSL.");
  const conda = onPath("micromamba", "mamba", "conda");
  if (!conda) {
    throw new Unavailable(
      `code-server ${CODE_SERVER_VERSION} comes from conda-forge, which takes micromamba, mamba or conda. ` +
        "Install one of them (with Homebrew: brew install micromamba) and try again.",
    );
  }
  console.log(`Fetching code-server ${CODE_SERVER_VERSION} into ${prefix}…`);
  const discard = () => rmSync(prefix, { recursive: true, force: true });
  const source = ["--override-channels", "--channel", "conda-forge", `code-server=${CODE_SERVER_VERSION}`];
  try {
    discard();
    execFileSync(conda, ["create", "--yes", "--quiet", "--prefix", prefix, ...source], { stdio: "inherit" });
  } catch {
    discard();
    throw new Unavailable(
      `${conda} could not fetch code-server ${CODE_SERVER_VERSION}: see its message above.`,
    );
  }
  return condaCodeServer(prefix);
}

/** Goes round conda's `bin/code-server`, which splits arguments at spaces. */
function condaCodeServer(prefix) {
  const command = ["bin/node", "share/code-server/out/node/entry.js"].map((file) => path.join(prefix, file));
  return command.every(existsSync) ? command : undefined;
}

export const hasDisplay = () =>
  process.platform !== "linux" || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);

/** The executable of a desktop VS Code, downloaded on first use. Undefined where it cannot be had or shown. */
export async function fetchDesktopCode() {
  if (!hasDisplay()) return undefined;
  const { downloadAndUnzipVSCode } = await import("@vscode/test-electron");
  try {
    return await downloadAndUnzipVSCode({ version: "1.114.0", cachePath: path.join(cacheDir, "vscode") });
  } catch (error) {
    console.warn(`Desktop VS Code could not be downloaded (${error.message ?? error}). Trying code-server.`);
    return undefined;
  }
}
