import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { errorCode, errorMessage } from "../base/errors";

/** Only reads. The folder goes by `-C`, since Windows would look for the program in a working directory. */
export async function git(folder: string, ...args: string[]): Promise<string> {
  const safely = ["--no-optional-locks", "-c", "core.fsmonitor=false", "-c", "core.quotePath=false"];
  try {
    const options = { maxBuffer: 64 * 1024 * 1024, timeout: 30_000, windowsHide: true };
    return (await promisify(execFile)("git", [...safely, "-C", folder, ...args], options)).stdout;
  } catch (error) {
    const reason =
      errorCode(error) === "ENOENT"
        ? "Git is not installed"
        : (/fatal: (.*)/.exec(errorMessage(error))?.[1] ?? errorMessage(error));
    throw new Error(reason, { cause: error });
  }
}

export async function gitPaths(folder: string, command: string, ...args: string[]): Promise<string[]> {
  return (await git(folder, command, "-z", ...args)).split("\0").filter(Boolean);
}

/** The branches that the current one could be compared with: the usual trunks, then the most recent. */
export async function baseBranches(folder: string): Promise<string[]> {
  const format = "--format=%(HEAD)%(symref) %(refname:short)";
  const refs = await git(
    folder,
    "for-each-ref",
    "--sort=-committerdate",
    format,
    "refs/heads",
    "refs/remotes",
  );
  const names = refs.split("\n").flatMap((line) => (line.startsWith("  ") ? line.trim() : []));
  const isTrunk = (name: string) => Number(/^(origin\/)?(main|master)$/.test(name));
  return names.sort((a, b) => isTrunk(b) - isTrunk(a));
}
