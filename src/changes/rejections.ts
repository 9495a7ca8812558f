import { readVersion } from "./disk";
import { netStep } from "./fileChanges";
import type { FileRecord, Ledger } from "./ledger";
import type { Rejection } from "./marks";
import { keepMine } from "./merge";
import type { Objects } from "./objects";
import { revertStep } from "./revert";
import type { Step, Version } from "./version";

/** What one turn did to a file. */
interface Standing {
  turnId: string;
  steps: Step[];
}

/** Books what the user undid in the editor on the turns that it came from, so that Redo has it. Returns their ids. */
export async function noteRejections(
  objects: Objects,
  ledger: Ledger,
  rejections: Rejection[],
): Promise<string[]> {
  const at = Date.now();
  const edits = new Map<string, ((file: FileRecord) => unknown)[]>();
  const turnIds = new Set<string>();
  for (const path of new Set(rejections.map((each) => each.path))) {
    const book = (turnId: string, edit: (file: FileRecord) => unknown) => {
      turnIds.add(turnId);
      edits.set(turnId + path, [...(edits.get(turnId + path) ?? []), edit]);
    };
    const standing = ledger.data.turns.flatMap(({ id, files }) =>
      files.filter((file) => file.path === path && !file.undone).map(({ steps }) => ({ turnId: id, steps })),
    );
    const now = await readVersion(objects, path);
    const gone = await leavingNothing(objects, standing, now);
    for (const { turnId, steps } of gone) {
      const { before, after } = await netStep(objects, steps);
      const undone = { before: after, after: before, at };
      book(turnId, (file) => Object.assign(file, { undone, undoneInPart: undefined }));
    }
    if (gone.length > 0) continue;

    for (const { id, step } of rejections.filter((each) => each.path === path)) {
      // After a reload, a rejection comes again until the model has heard of it, and may have been redone.
      if (!step || (await takeBack(objects, step, now)) === now) continue;
      const turnId = await authorOf(objects, standing, step);
      const edit = (file: FileRecord) =>
        (file.undoneInPart = [
          ...(file.undoneInPart ?? []).filter((each) => each.id !== id),
          { ...step, id, at },
        ]);
      if (turnId) book(turnId, edit);
    }
  }
  if (edits.size > 0) {
    await ledger.editFiles((id, file) => edits.get(id + file.path)?.forEach((edit) => edit(file)));
  }
  return [...turnIds];
}

const takeBack = async (objects: Objects, step: Step, from: Version) =>
  (await revertStep(objects, step, from, keepMine)).version;

/** The latest turns, as many as have nothing left in the file. */
async function leavingNothing(objects: Objects, standing: Standing[], now: Version): Promise<Standing[]> {
  for (const first of standing.keys()) {
    const turns = standing.slice(first);
    const all = await netStep(
      objects,
      turns.flatMap(({ steps }) => steps),
    );
    const { version, conflict } = await revertStep(objects, all, now, keepMine);
    if (!conflict && version === now && all.before !== all.after) return turns;
  }
  return [];
}

/** The turn without which the rejection would have made no difference. Where several share it, the latest. */
async function authorOf(objects: Objects, standing: Standing[], { before, after }: Step) {
  for (const { turnId, steps } of standing.toReversed()) {
    const turn = await netStep(objects, steps);
    if ((await takeBack(objects, turn, before)) === (await takeBack(objects, turn, after))) return turnId;
  }
  return standing.at(-1)?.turnId;
}
