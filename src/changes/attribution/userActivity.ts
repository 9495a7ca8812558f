import { setTimeout as sleep } from "node:timers/promises";
import type { Buffers, EditorListener } from "../buffers";
import { claimsOn, Paths, type UserRun } from "./runs";
import type { Timeline } from "./timeline";

/** VS Code drops a listener that holds up saves for longer than 1.5 s. */
const LONGEST_HOLD_UP_MS = 1000;
/** VS Code says nothing of a save that fails, so one that has not ended by then counts as failed. */
const LONGEST_SAVE_MS = 10_000;

/** Puts what the user does through the editor on the timeline, so that it is not taken for Codex's work. */
export class UserActivity implements EditorListener {
  private readonly terminals = new Set<UserRun>();
  private unwatch: (() => void) | undefined;

  constructor(
    private readonly timeline: Timeline,
    private readonly buffers: Buffers,
  ) {}

  /** The editor is listened to only while Codex can write. */
  listen(wanted: boolean): void {
    if (wanted) this.unwatch ??= this.buffers.watch(this);
    else {
      this.unwatch?.();
      this.unwatch = undefined;
      for (const run of this.terminals) this.timeline.remove(run);
      this.terminals.clear();
    }
  }

  /** Nothing is recorded before the next boundary, but an open editor needs what a tool writes at once. */
  diskChanged(path: string): void {
    const change = { path, before: null, after: null };
    if (claimsOn(change, this.timeline.runs, {}).length > 0) {
      this.buffers.follow([path]);
    }
  }

  userRuns(): () => void {
    const run: UserRun = { kind: "user", writing: true };
    this.timeline.add(run);
    this.terminals.add(run);
    return () => void this.end(run).then(() => this.terminals.delete(run));
  }

  async userWrites(paths: string[], already = false): Promise<() => Promise<void>> {
    const run = await this.begin(paths, already ? 0 : LONGEST_HOLD_UP_MS);
    const timer = setTimeout(() => void this.end(run), LONGEST_SAVE_MS).unref();
    return () => {
      clearTimeout(timer);
      return this.end(run);
    };
  }

  /** Runs an undo or a redo, so that running tools are not credited with it. */
  async writing<T>(paths: string[], write: () => Promise<T>): Promise<T> {
    const run = await this.begin(paths, Infinity);
    run.logged = true;
    try {
      return await write();
    } finally {
      await this.end(run);
    }
  }

  /** Codex's writes so far are recorded first, and merged into the editor, or a save would overwrite them. */
  private async begin(paths: string[], patienceMs: number): Promise<UserRun> {
    const run: UserRun = { kind: "user", paths: new Paths(paths), writing: false };
    this.timeline.add(run);
    if (patienceMs > 0 && this.toolIsWriting) {
      const recorded = this.timeline.boundary([run]);
      await (patienceMs === Infinity
        ? recorded
        : Promise.race([recorded, sleep(patienceMs, undefined, { ref: false })]));
    }
    run.writing = true;
    return run;
  }

  private async end(run: UserRun): Promise<void> {
    const remove = () => this.timeline.remove(run);
    // A tool that is only about to start counts too: its first scan may have passed these files before the write.
    if (this.timeline.runs.some(({ kind }) => kind !== "user")) await this.timeline.boundary([run], remove);
    else remove();
  }

  private get toolIsWriting(): boolean {
    return this.timeline.runs.some(({ kind, writing }) => kind !== "user" && writing);
  }
}
