import { randomUUID } from "node:crypto";
import { keepMine } from "../diff/merge";
import { readVersion } from "../snapshots/disk";
import type { Objects } from "../snapshots/objects";
import { inverse, type Step, type Version } from "../snapshots/version";
import type { Reversal } from "./entries";
import type { Log } from "./log";
import { netStep, revertStep } from "./revert";

/** An editor's history reaches only the files that are open, and only so far back. */
const CHECKED = { files: 100, reversals: 20 };

/** Whether a file shows no trace of a step, though the lines that it changed are still there. */
export async function isAbsent(objects: Objects, step: Step, now: Version): Promise<boolean> {
  const { version, conflict } = await revertStep(objects, step, now, keepMine);
  return !conflict && version === now && step.before !== step.after;
}

/** Notices undos and redos that the user has taken back by hand, as with Ctrl+Z, and logs that. */
export class Reconciler {
  constructor(
    private readonly objects: Objects,
    private readonly log: Log,
  ) {}

  async run(files = [...this.log.history.reversals.keys()].slice(-CHECKED.files)): Promise<void> {
    for (const file of files) {
      const reversals = this.log.history.reversals.get(file);
      // What was done at this path before a move was done to another file.
      const movedAt = this.log.history.moves.latestAt(file);
      const recent = reversals?.filter(({ seq }) => seq > movedAt).slice(-CHECKED.reversals) ?? [];
      const gone = recent.length > 0 ? await this.takenBack(file, recent).catch(() => []) : [];
      if (gone.length === 0) continue;
      const batch = randomUUID();
      const opposites = gone.toReversed().map((each): Reversal => ({
        ...each,
        ...inverse(each),
        batch,
        kind: each.kind === "undo" ? "redo" : "undo",
      }));
      await this.log.append((history) => (history.reversals.get(file) === reversals ? opposites : []));
    }
  }

  /** The longest run of latest reversals that is gone from the file. */
  private async takenBack(file: string, reversals: Reversal[]): Promise<Reversal[]> {
    const now = await readVersion(this.objects, file);
    // A missing file may have been renamed, and Ctrl+Z deletes none.
    if (now === null || now === reversals.at(-1)?.after) return [];
    for (const first of reversals.keys()) {
      const run = reversals.slice(first);
      if (await isAbsent(this.objects, await netStep(this.objects, run), now)) return run;
    }
    return [];
  }
}
