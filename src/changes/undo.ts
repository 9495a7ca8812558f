import type { Ledger, TurnRecord } from "./ledger";
import { Restore, type Reversal } from "./restore";
import { headDoubt } from "./scribe";
import type { Services } from "./services";
import { movesOf } from "./summary";
import type { UndoOptions, UndoOutcome } from "./types";

interface TurnReversal extends Reversal {
  turnId: string;
}

/** Newest first. */
function undoReversals(turns: TurnRecord[]): TurnReversal[] {
  return turns.toReversed().flatMap(({ id, files, moves }) => {
    const movedFrom = movesOf(files, moves);
    return files
      .filter(({ undone }) => !undone)
      .map(({ path, steps }) => ({ turnId: id, path, steps, needs: movedFrom.get(path) }));
  });
}

/** Redo takes back what Undo did, the latest undo first, and so restores the very same bytes. */
function redoReversals(turns: TurnRecord[]): TurnReversal[] {
  return turns
    .flatMap(({ id, files, moves }) => {
      const movedTo = new Map([...movesOf(files, moves)].map(([to, from]) => [from, to]));
      return files.flatMap(({ path, undone }) =>
        undone ? [{ turnId: id, path, steps: [undone], needs: movedTo.get(path), at: undone.at }] : [],
      );
    })
    .sort((a, b) => b.at - a.at);
}

export async function reverseTurns(
  { checkpoints, buffers, marks }: Services,
  ledger: Ledger,
  threadKey: string,
  direction: "undo" | "redo",
  turns: TurnRecord[],
  options: UndoOptions,
): Promise<UndoOutcome> {
  const undoing = direction === "undo";
  const reversals = undoing ? undoReversals(turns) : redoReversals(turns);
  const doubts = turns.flatMap((turn) => {
    const paths = reversals.filter(({ turnId }) => turnId === turn.id).map(({ path }) => path);
    return paths.length === 0 ? [] : [...(undoing ? turn.doubts : []), headDoubt(turn, paths) ?? []].flat();
  });

  const restore = new Restore<TurnReversal>(checkpoints.objects, buffers);
  const outcome = await restore.run(reversals, [...new Set(doubts)], options);
  if (restore.applied.length === 0) return outcome;

  const at = Date.now();
  const applied = new Map(restore.applied.map(([{ turnId, path }, step]) => [turnId + path, step]));
  await ledger.edit((data) => {
    for (const { id, files } of data.turns) {
      for (const file of files) {
        const step = applied.get(id + file.path);
        if (step) file.undone = undoing ? { ...step, at } : undefined;
      }
    }
  });
  const steps = restore.applied.map(([{ path }, step]) => ({ path, ...step }));
  await (undoing ? marks.userChanged(steps) : marks.codexChanged(threadKey, steps));
  return outcome;
}
