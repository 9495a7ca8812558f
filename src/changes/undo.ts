import { readVersion } from "./disk";
import { movesOf, netStep } from "./fileChanges";
import type { Ledger, TurnRecord } from "./ledger";
import { keepMine } from "./merge";
import type { Objects } from "./objects";
import { Restore, type Reversal } from "./restore";
import { revertStep } from "./revert";
import { headDoubt } from "./scribe";
import type { Services } from "./services";
import type { UndoOptions, UndoOutcome } from "./types";
import type { Step } from "./version";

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

  const applied = new Map(restore.applied.map(([{ turnId, path }, step]) => [turnId + path, step]));
  await markUndone(ledger, (key) => applied.get(key), undoing);
  const steps = restore.applied.map(([{ path }, step]) => ({ path, ...step }));
  if (undoing) await marks.userChanged(steps);
  else {
    await marks.codexChanged(threadKey, steps);
    for (const { files, moves } of turns) await marks.codexMoved(movesOf(files, moves));
  }
  return outcome;
}

/**
 * Where Undo in the editor has left nothing of some turns in a file, those turns count as undone there, and so can
 * be redone. Returns their ids.
 */
export async function noteUndoneInEditor(
  objects: Objects,
  ledger: Ledger,
  paths: Set<string>,
): Promise<string[]> {
  const found = new Map<string, { turnId: string; step: Step }>();
  for (const path of paths) {
    const standing = ledger.data.turns.flatMap(({ id, files }) =>
      files.filter((file) => file.path === path && !file.undone).map(({ steps }) => ({ turnId: id, steps })),
    );
    const now = await readVersion(objects, path);
    for (; standing.length > 0; standing.shift()) {
      const all = await netStep(
        objects,
        standing.flatMap(({ steps }) => steps),
      );
      const { version, conflict } = await revertStep(objects, all, now, keepMine);
      if (!conflict && version === now && all.before !== all.after) break;
    }
    for (const { turnId, steps } of standing) {
      const { before, after } = await netStep(objects, steps);
      found.set(turnId + path, { turnId, step: { before: after, after: before } });
    }
  }
  if (found.size > 0) await markUndone(ledger, (key) => found.get(key)?.step, true);
  return [...found.values()].map(({ turnId }) => turnId);
}

/** `stepOf` takes a turn's id and a path, joined. */
function markUndone(
  ledger: Ledger,
  stepOf: (key: string) => Step | undefined,
  undone: boolean,
): Promise<void> {
  const at = Date.now();
  return ledger.edit(({ turns }) => {
    for (const { id, files } of turns) {
      for (const file of files) {
        const step = stepOf(id + file.path);
        if (step) file.undone = undone ? { ...step, at } : undefined;
      }
    }
  });
}
