import { randomUUID } from "node:crypto";
import type { Hunk } from "../diff/hunks";
import { changesDisk, type Reversal } from "../history/entries";
import { editsOf } from "../history/files";
import { type Change, type History, isUndone, leftOf, standingStep, type Turn } from "../history/history";
import { changesIn } from "../history/listing";
import { type Mark, unreviewedStep } from "../history/marks";
import { sharesOf, takeBack } from "../history/revert";
import { withoutHunks } from "../history/sides";
import type { Objects } from "../snapshots/objects";
import { inverse } from "../snapshots/version";
import type { Target } from "./plan";

export const undoable = (turns: Turn[]): Change[] => changesIn(turns).filter((change) => !isUndone(change));

/** What a rewind took back is not mixed into a later Redo. It comes back by itself, once it is the latest thing undone. */
export function redoable(history: History, thread: string, turns: Turn[]): Change[] {
  // An undo that found the file already put back by hand has left nothing to take back.
  const keyOf = ({ batch, path }: Reversal) => batch + path;
  const all = changesIn(turns);
  const real = new Set(all.flatMap(({ undos }) => undos.filter(changesDisk).map(keyOf)));
  const undone = all.filter(({ undos }) => undos.some((undo) => real.has(keyOf(undo))));
  const latest = undone.flatMap(({ undos }) => undos.slice(-1)).sort((a, b) => b.seq - a.seq)[0]?.batch;
  const inLatest = ({ undos }: Change) => undos.at(-1)?.batch === latest;
  const isRemembered = ({ turn }: Change) => !history.rewoundIn(thread).has(turn.id);
  const onlyRewound = !undone.filter(inLatest).some(isRemembered);
  return undone.filter((change) => inLatest(change) || (!onlyRewound && isRemembered(change)));
}

export function undoTargets(
  changes: Change[],
  { batch = randomUUID(), atMark }: Partial<Pick<Reversal, "batch" | "atMark">> = {},
): Target[] {
  return changes.map((change) => {
    const { id, seq, path, from, before } = change;
    return {
      change: id,
      seq,
      path,
      from,
      ...standingStep(change),
      entries: (done) => [{ kind: "undo", change: id, batch, ...done, left: before, atMark }],
    };
  });
}

/** Redo takes back what Undo did, and so restores the very same bytes. Hunks that were undone one by one all come back. */
export function redoTargets(changes: Change[]): Target[] {
  const batch = randomUUID();
  return changes.flatMap(({ id, undos }) => {
    const first = Math.min(undos.findLastIndex(({ atMark }) => !atMark) + 1, undos.length - 1);
    return undos.slice(first).map(({ left, atMark, ...undo }): Target => ({
      ...undo,
      entries: (done) => [{ kind: "redo", change: id, batch, ...done, left, atMark }],
    }));
  });
}

/** Undoes all that is unreviewed in a file, or one hunk. Each turn is credited with the lines that it had written. */
export async function markTargets(
  objects: Objects,
  mark: Mark,
  hunk: Hunk | undefined,
  batch: string,
): Promise<Target[]> {
  const edits = editsOf(mark);
  const moves = hunk
    ? []
    : undoTargets(
        mark.changes.filter(({ from }) => from),
        { batch, atMark: true },
      );
  const last = edits.at(-1);
  if (!last) return moves;
  const before = hunk ? await withoutHunks(objects, mark, "only", hunk) : mark.before;
  const steps = edits.map((change) => ({ ...unreviewedStep(change), change }));

  const entries: Target["entries"] = async ({ path, ...done }) => {
    const shares = new Map(await sharesOf(objects, steps, done));
    const reversals: Reversal[] = [];
    for (const step of steps.toReversed().filter((each) => before === mark.before || shares.has(each))) {
      const { change } = step;
      const now = reversals.at(-1) ?? { after: done.before };
      const share = shares.get(step) ?? { before: now.after, after: now.after };
      const left =
        before === mark.before ? change.reviewed : await takeBack(objects, inverse(share), leftOf(change));
      reversals.push({ kind: "undo", change: change.id, batch, path, ...share, left, atMark: true });
    }
    return reversals;
  };
  return [{ change: last.id, seq: last.seq, path: last.path, before, after: mark.after, entries }, ...moves];
}
