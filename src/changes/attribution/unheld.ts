import type { FileUpdate } from "../../protocol/items";
import type { Buffers } from "../buffers";
import type { Storage } from "../storage";
import type { Timeline } from "./timeline";
import type { Call, ToolRuns } from "./toolRuns";
import { UnheldPatches } from "./unheldPatches";

interface Needs {
  storage: Storage;
  timeline: Timeline;
  buffers: Buffers;
  runs: ToolRuns;
  warn: (turn: string, reason: string) => void;
}

const UNHELD = "Codex did not wait for a checkpoint, so anyone may have made this change.";
const UNHEARD = "Undo may not cover what Codex changed while this window was not connected.";
const NO_BASELINE =
  "Codex was already at work when the checkpoint was taken, so Undo may not cover its first changes.";

/** Records a turn whose tools run without waiting for us. Patches are known by their diffs, and the rest is unsure. */
export class Unheld {
  readonly patches: UnheldPatches;
  /** Why Codex will not wait in this turn, if that was known before it. */
  problem: string | undefined;
  /** How our hooks last failed, until one works again. */
  failure: string | undefined;
  private lacksBaseline = false;

  constructor(private readonly needs: Needs) {
    this.patches = new UnheldPatches(needs.storage);
  }

  /** Opens one run for all that has changed since the latest scan. A new scan could come too late for a write. */
  cover(turnRun: Call): void {
    const { runs, storage } = this.needs;
    if (runs.find(turnRun.id)) return;
    runs.add(Object.assign(turnRun, { doubt: UNHELD, writing: true }));
    this.lacksBaseline = !turnRun.roots.every((root) => storage.snapshots.has(root));
  }

  disconnected(turnRun: Call): void {
    this.cover(turnRun);
    this.needs.warn(turnRun.turn, UNHEARD);
    void this.needs.runs.boundary(this.needs.runs.all);
  }

  /** Says on the turn why its changes are unsure. That waits until a tool runs, since until then nothing is amiss. */
  explain(turn: string): void {
    const why = this.problem ?? this.failure ?? "this thread was not loaded with our hooks";
    this.needs.warn(
      turn,
      `Codex did not wait for a checkpoint, because ${why}. Patches are covered, and other changes are unsure.`,
    );
    if (this.lacksBaseline) this.needs.warn(turn, NO_BASELINE);
    this.lacksBaseline = false;
  }

  started(call: Call): void {
    if (call.kind === "command") [call.writing, call.doubt] = [true, UNHELD];
    this.explain(call.turn);
  }

  patched(call: Call, updates: FileUpdate[]): void {
    const { runs, timeline, buffers } = this.needs;
    runs.drop(call);
    buffers.follow(call.paths?.list ?? []);
    void runs.track(timeline.record(() => this.patches.changesOf(call, updates, UNHELD)));
  }
}
