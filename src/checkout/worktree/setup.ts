import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { errorMessage } from "../../base/errors";
import { postReaper } from "../../server/codex/reaper";

const KEPT_OUTPUT_CHARACTERS = 100_000;

export interface SetupCommand {
  command: string;
  /** A repository can set it, so the user has to allow each text once. */
  fromWorkspace: boolean;
}

export interface SetupState {
  step: "asking" | "running" | "failed";
  command: string;
  /** The end of it. */
  output: string;
  problem?: string;
}

interface Needs {
  root: string;
  command: () => SetupCommand | undefined;
  env: () => NodeJS.ProcessEnv;
  isAllowed: (command: string) => boolean;
  allow: (command: string) => Promise<void>;
  /** It has succeeded, or the user goes on without it. */
  finished: () => Promise<void>;
  changed: () => void;
}

/** Runs `codexThreads.worktreeSetup` in a new worktree, as the user's own terminal would. */
export class Setup {
  /** Undefined while there is nothing to wait for. */
  state: SetupState | undefined;
  private running: { stop: () => Promise<void>; ended: Promise<void> } | undefined;

  constructor(private readonly needs: Needs) {}

  /** Runs the command that is set now, or asks first. It is also Retry. Resolves when the command has ended. */
  async begin(): Promise<void> {
    if (this.running) return this.running.ended;
    const { command, fromWorkspace } = this.needs.command() ?? {};
    if (!command) return this.finish();
    if (fromWorkspace && !this.needs.isAllowed(command)) {
      return this.show({ step: "asking", command, output: "" });
    }
    return this.run(command);
  }

  /** Allows the text that the user was shown. If the setting has another by now, that one is asked about. */
  async allow(command: string): Promise<void> {
    if (this.state?.step !== "asking" || this.state.command !== command) return;
    await this.needs.allow(command);
    await this.begin();
  }

  async skip(): Promise<void> {
    await this.stop();
    await this.finish();
  }

  /** A window has closed before the command was over. Nothing runs unasked after a reload. */
  resume(): Promise<void> | void {
    const { command, fromWorkspace } = this.needs.command() ?? {};
    if (!command || (fromWorkspace && !this.needs.isAllowed(command))) return this.begin();
    this.show({
      step: "failed",
      command,
      output: "",
      problem: "It had not finished when the window closed.",
    });
  }

  /** Ends the command and all that it has started. */
  async stop(): Promise<void> {
    const { stop, ended } = this.running ?? {};
    await stop?.();
    await ended;
  }

  private run(command: string): Promise<void> {
    const state: SetupState = { step: "running", command, output: "" };
    const mark = { name: "CODEX_THREADS_SETUP", value: randomUUID() };
    const since = Date.now();
    const child = spawn(command, {
      shell: true,
      cwd: this.needs.root,
      env: { ...this.needs.env(), ELECTRON_RUN_AS_NODE: undefined, [mark.name]: mark.value },
      stdio: ["ignore", "pipe", "pipe"],
      detached: process.platform !== "win32",
      windowsHide: true,
    });
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding("utf8").on("data", (text: string) => {
        state.output = (state.output + text).slice(-KEPT_OUTPUT_CHARACTERS);
        this.needs.changed();
      });
    }
    const endAll = child.pid === undefined ? undefined : postReaper({ rootPid: child.pid, mark, since });
    let wasStopped = false;
    const outcome = async () => {
      const closed = once(child, "close").catch(() => undefined);
      await once(child, "exit");
      // What it has left running would keep its output open, and the worktree from ever being removed.
      await endAll?.();
      await closed;
      if (child.exitCode === 0) return undefined;
      return wasStopped
        ? "It was stopped."
        : `It ended with ${child.signalCode ?? `exit code ${child.exitCode}`}.`;
    };
    const ended = outcome()
      .catch((error: unknown) => `It could not be started: ${errorMessage(error)}`)
      .then((problem) => {
        this.running = undefined;
        return problem ? this.show({ ...state, step: "failed", problem }) : this.finish();
      });
    this.running = { ended, stop: async () => ((wasStopped = true), endAll?.()) };
    this.show(state);
    return ended;
  }

  private async finish(): Promise<void> {
    await this.needs.finished();
    this.show(undefined);
  }

  private show(state: SetupState | undefined): void {
    this.state = state;
    this.needs.changed();
  }
}
