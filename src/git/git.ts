import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { errorCode, errorMessage } from "../base/errors";

/** Keeps Git from taking locks that the user's own commands need, and from starting a repository's file monitor. */
const UNOBTRUSIVE = ["--no-optional-locks", "-c", "core.fsmonitor=false", "-c", "core.quotePath=false"];
const MAX_OUTPUT_BYTES = 256 * 1024 * 1024;

/** Runs Git in one folder. */
export class Git {
  constructor(
    private readonly folder: string,
    private readonly options: { env?: NodeJS.ProcessEnv; settings?: string[]; timeoutMs?: number } = {},
  ) {}

  /** Resolves with what Git printed, or rejects with its reason. */
  async run(...args: string[]): Promise<string> {
    return (await this.bytes(args)).toString();
  }

  async bytes(args: string[], input = ""): Promise<Buffer> {
    try {
      // Without `GIT_FLUSH`, Git makes a system call for each line that it writes to a pipe.
      const env = { ...process.env, GIT_FLUSH: "0", ...this.options.env };
      const options = {
        env,
        encoding: "buffer",
        maxBuffer: MAX_OUTPUT_BYTES,
        timeout: this.options.timeoutMs ?? 30_000,
        windowsHide: true,
      } as const;
      const settings = (this.options.settings ?? []).flatMap((each) => ["-c", each]);
      // With the folder as the working directory, Windows would look for a `git` program in it.
      const running = promisify(execFile)(
        "git",
        [...UNOBTRUSIVE, ...settings, "-C", this.folder, ...args],
        options,
      );
      // Writing fails if Git has ended early, and its own reason is the better one.
      running.child.stdin?.on("error", () => undefined).end(input);
      return (await running).stdout;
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
