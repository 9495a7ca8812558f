import { setTimeout as sleep } from "node:timers/promises";
import type { Run, ToolRun } from "./runs";
import type { Timeline } from "./timeline";

/** How long to wait for a patch to end. One that does not apply gives no sign of that. */
const LONGEST_PATCH_MS = 3000;

/** A tool run, with what we have heard of it. */
export interface Call extends ToolRun {
  /** The id of Codex's item for it. */
  id: string;
  /** The thread or sub-agent that made it, by Codex's id. */
  caller: string;
  /** Its files were scanned before it could write. */
  held?: boolean;
  /** Codex has reported its item. */
  announced?: boolean;
  /** A command as Codex runs it, in its shell. */
  line?: string;
  /** The MCP server whose tool it is. */
  server?: string;
  finished?: boolean;
}

const endings = new WeakMap<Run, { ended: Promise<void>; end: () => void }>();

/** The open tool runs of one thread. It starts, pauses and ends them on the timeline. */
export class ToolRuns {
  private readonly calls = new Set<Call>();
  private readonly pending = new Set<Promise<unknown>>();

  constructor(
    private readonly timeline: Timeline,
    /** Called after a run has ended. */
    private readonly changed: () => void,
  ) {}

  get all(): Call[] {
    return [...this.calls];
  }

  /** Whether any can still write, or is yet to be recorded. */
  get isBusy(): boolean {
    return this.calls.size + this.pending.size > 0;
  }

  find(id: string | null | undefined): Call | undefined {
    return this.all.find((call) => call.id === id);
  }

  add(call: Call): Call {
    let end = (): void => undefined;
    const ended = new Promise<void>((resolve) => (end = resolve));
    endings.set(call, { ended, end });
    this.calls.add(call);
    this.timeline.add(call);
    return call;
  }

  /** Scans before a run that Codex holds back. A patch first lets other threads' patches to its files finish. */
  async hold(call: Call, then: () => void): Promise<void> {
    const { runs } = this.timeline;
    const files = new Set(call.paths?.list);
    const rivals = runs.filter(
      (other, at) =>
        other.kind === "patch" &&
        !other.awaitsApproval &&
        other.thread !== call.thread &&
        (other.writing || at < runs.indexOf(call)) &&
        other.paths?.list.some((file) => files.has(file)),
    );
    await this.waitFor(rivals);
    await this.boundary([call], () => {
      call.held = true;
      then();
    });
  }

  boundary(calls: Call[], then?: () => void): Promise<void> {
    return calls.length > 0 ? this.track(this.timeline.boundary(calls, then)) : Promise.resolve();
  }

  /** Records all that these runs have written. They stay known here, for the items that may yet be reported. */
  finish(calls: Call[]): Promise<void> {
    const unfinished = calls.filter(({ finished }) => !finished);
    for (const call of unfinished) call.finished = true;
    return this.boundary(unfinished, () => unfinished.forEach((call) => this.release(call)));
  }

  end(calls: Call[]): Promise<void> {
    for (const call of calls) this.calls.delete(call);
    return this.finish(calls);
  }

  /** Ends a run that has written nothing, and so needs no scan. */
  drop(call: Call): void {
    this.calls.delete(call);
    this.release(call);
  }

  async waitFor(patches: Run[]): Promise<void> {
    if (patches.length === 0) return;
    const ended = Promise.all(patches.map(async (run) => endings.get(run)?.ended));
    await Promise.race([ended, sleep(LONGEST_PATCH_MS, undefined, { ref: false })]);
  }

  /** Has `settled` wait for some work, which must not reject. */
  track<T>(work: Promise<T>): Promise<T> {
    this.pending.add(work);
    void work.then(() => {
      this.pending.delete(work);
      this.changed();
    });
    return work;
  }

  async settled(): Promise<void> {
    while (this.pending.size > 0) await Promise.all(this.pending);
  }

  private release(call: Call): void {
    this.timeline.remove(call);
    endings.get(call)?.end();
  }
}
