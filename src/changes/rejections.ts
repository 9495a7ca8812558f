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

/** Records the user's undos in the editor on the turns that made the changes, for Redo. Returns their ids. */
export async function bookRejections(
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
    for (const { id, step } of rejections.filter((each) => each.path === path)) {
      for (const [turnId, share] of step ? await sharesOf(objects, standing, step) : []) {
        book(turnId, (file) => {
          // Replace an entry with the same id, since two VS Code windows can both record this rejection.
          const others = file.undoneInPart?.filter((each) => each.id !== id) ?? [];
          file.undoneInPart = [...others, { ...share, id, at }];
        });
      }
    }
    const now = await readVersion(objects, path);
    for (const { turnId, steps } of await leavingNothing(objects, standing, now)) {
      const { before, after } = await netStep(objects, steps);
      const undone = { before: after, after: before, at };
      book(turnId, (file) => Object.assign(file, { undone, undoneInPart: undefined }));
    }
  }
  if (edits.size > 0) {
    await ledger.editFiles((id, file) => edits.get(id + file.path)?.forEach((edit) => edit(file)));
  }
  return [...turnIds];
}

/** The longest run of latest turns whose changes are all gone from the file. */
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

/** Splits a rejection among the turns whose changes it undid, by turn id. Any remainder is another thread's. */
async function sharesOf(objects: Objects, standing: Standing[], { before, after }: Step) {
  const takeBack = async (step: Step, from: Version) =>
    (await revertStep(objects, step, from, keepMine)).version;
  const shares = new Map<string, Step>();
  for (const { turnId, steps } of standing.toReversed()) {
    const turn = await netStep(objects, steps);
    // What the rejection would still change without this turn belongs to the earlier turns.
    const rest = await takeBack(
      { before: await takeBack(turn, before), after: await takeBack(turn, after) },
      after,
    );
    if (rest !== before) shares.set(turnId, { before, after: rest });
    before = rest;
  }
  return shares;
}
