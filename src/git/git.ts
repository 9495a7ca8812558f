import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { errorCode, errorMessage } from "../base/errors";

/** Keeps Git from taking locks that the user's own commands need, and from starting a repository's file monitor. */
const READ_ONLY = ["--no-optional-locks", "-c", "core.fsmonitor=false", "-c", "core.quotePath=false"];

/** Runs Git in one folder. */
export class Git {
  constructor(private readonly folder: string) {}

  /** Resolves with what Git printed, or rejects with its reason. */
  async run(...args: string[]): Promise<string> {
    try {
      const options = { maxBuffer: 64 * 1024 * 1024, timeout: 30_000, windowsHide: true };
      // With the folder as the working directory, Windows would look for a `git` program in it.
      return (await promisify(execFile)("git", [...READ_ONLY, "-C", this.folder, ...args], options)).stdout;
    } catch (error) {
      const reason =
        errorCode(error) === "ENOENT"
          ? "Git is not installed"
          : (/fatal: (.*)/.exec(errorMessage(error))?.[1] ?? errorMessage(error));
      throw new Error(reason, { cause: error });
    }
  }

  /** For a command that lists paths. */
  async paths(command: string, ...args: string[]): Promise<string[]> {
    return (await this.run(command, "-z", ...args)).split("\0").filter(Boolean);
  }

  /** The branches that the current one could be compared with: the usual trunks, then the most recent. */
  async baseBranches(): Promise<string[]> {
    const format = "--format=%(HEAD)%(symref) %(refname:short)";
    const refs = await this.run(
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
}
