import type { Objects } from "../snapshots/objects";
import { contentOf, inverse, type Step } from "../snapshots/version";
import type { Comparison } from "../types";
import { isListed } from "./entries";
import { byFile, type ChangedFile, editsOf, isMovedFolder } from "./files";
import { type Change, type History, isUndone, standingStep, type Turn } from "./history";
import { netStep, takeBack } from "./revert";

/** A file as it is listed, with what the changes in it add up to. */
export interface ListedFile extends ChangedFile, Step {}

export const changesIn = (turns: Turn[]): Change[] =>
  turns.flatMap(({ changes }) => changes).sort((a, b) => a.seq - b.seq);

/** What some turns have left in the files. Once all of it is undone, it is what they had done, for Redo to bring back. */
export async function listFiles(
  objects: Objects,
  { moves }: History,
  changes: Change[],
): Promise<ListedFile[]> {
  const standing = changes.filter((change) => isListed(change) && !isUndone(change));
  const asMade = standing.length === 0;
  const undos = new Map(
    byFile(
      moves,
      changes.filter(({ undos }) => undos.length > 0),
    ).map((file) => [file.path, editsOf(file)]),
  );
  const files: ListedFile[] = [];
  const deleted = new Map<string, ListedFile>();
  for (const file of byFile(moves, asMade ? changes : standing, { asMade })) {
    const edits = editsOf(file);
    const steps: Step[] =
      edits.length === 0 ? file.changes.slice(0, 1) : asMade ? edits : edits.map(standingStep);
    const whole = { before: steps[0]?.before ?? null, after: steps.at(-1)?.after ?? null };
    const { before, after } = await netOf(
      objects,
      steps,
      asMade ? [] : undoneSince(edits.at(-1), undos.get(file.path)),
    ).catch(() => whole);
    const listed = { ...file, before, after };
    // A new file that was moved over another is, to the user, an edit of that one.
    const replaced = before === null ? deleted.get(file.path) : undefined;
    if (replaced) Object.assign(replaced, { after, changes: [...replaced.changes, ...file.changes] });
    else if (before !== after || file.movedFrom) files.push(listed);
    if (after === null && before !== null) deleted.set(file.path, listed);
  }
  return files.sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** The undos of earlier changes that came after this one, and so are still missing from both of its versions. */
const undoneSince = (last: Change | undefined, undone: Change[] = []): Step[] =>
  undone
    .filter(({ seq }) => last && seq < last.seq)
    .flatMap(({ undos }) => undos.filter(({ seq }) => last && seq > last.seq))
    .sort((a, b) => a.seq - b.seq);

async function netOf(objects: Objects, steps: Step[], undos: Step[]): Promise<Step> {
  let { before, after } = await netStep(objects, steps);
  for (const undo of undos.map(inverse)) {
    [before, after] = [await takeBack(objects, undo, before), await takeBack(objects, undo, after)];
  }
  return { before, after };
}

/** Each file without and with the changes. A folder, or a file with no copy, has nothing to compare. */
export const comparisonsOf = (files: ListedFile[]): Comparison[] =>
  files
    .filter((file) => !isMovedFolder(file))
    .map(({ path, movedFrom, before, after }) => ({
      path,
      leftPath: movedFrom,
      left: contentOf(before),
      right: contentOf(after),
    }))
    .filter(({ left, right }) => left ?? right);
