import { movesOf } from "./fileChanges";
import type { Ledger, TurnRecord } from "./ledger";
import { headDoubt } from "./ledgerWriter";
import { Restore, type Reversal } from "./restore";
import type { Services } from "./services";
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
      return files.flatMap(({ path, undone, undoneInPart = [] }) =>
        (undone ? [undone] : undoneInPart).map((step) => ({
          turnId: id,
          path,
          steps: [step],
          needs: movedTo.get(path),
          at: step.at,
        })),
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

  const applied = new Map(restore.applied.map(([{ turnId, path }, step]) => [turnId + path, step]));
  const at = Date.now();
  await ledger.editFiles((turnId, file) => {
    const step = applied.get(turnId + file.path);
    if (!step) return;
    if (undoing) file.undone = { ...step, at };
    else if (file.undone) file.undone = undefined;
    else [file.undoneInPart, file.toldUndone] = [undefined, "inPart"];
  });
  const steps = restore.applied.map(([{ path }, step]) => ({ path, ...step }));
  if (undoing) await marks.userChanged(steps);
  else {
    await marks.codexChanged(threadKey, steps);
    for (const { files, moves } of turns) await marks.codexMoved(movesOf(files, moves));
  }
  return outcome;
}
