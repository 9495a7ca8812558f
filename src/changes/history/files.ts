import path from "node:path";
import { displayPath, isInside } from "../../base/paths";
import { isFolder } from "../snapshots/version";
import { isListed } from "./entries";
import type { Change } from "./history";
import type { Following, Moves } from "./moves";

/** All of some changes that concern one file, or one moved folder. */
export interface ChangedFile {
  /** Where it is now. */
  path: string;
  /** Where it was before the moves among these changes. */
  movedFrom: string | undefined;
  /** Oldest first. */
  changes: Change[];
}

export const editsOf = ({ changes }: ChangedFile): Change[] => changes.filter(({ from }) => !from);
export const isMovedFolder = ({ changes }: ChangedFile): boolean =>
  changes.every(({ from, after }) => from && isFolder(after));

const trace = (moves: Moves, { path: file, seq, after }: Change, how: Following = {}) =>
  moves.trace(file, seq, { ...how, foldersOnly: after === null });

export const locate = (moves: Moves, change: Change): string => trace(moves, change).path;

/** Groups changes, given oldest first, by where their files are now. With `asMade`, their own moves count though undone. */
export function byFile(moves: Moves, changes: Change[], { asMade = false } = {}): ChangedFile[] {
  const how = { asMade: asMade ? new Set(changes.map(({ id }) => id)) : undefined };
  const traced = changes.filter(isListed).map((change) => ({ change, ...trace(moves, change, how) }));
  const latest = new Map<string, ChangedFile>();
  const files: ChangedFile[] = [];
  for (const { change, path: now, namedAt } of traced.sort((a, b) => a.namedAt - b.namedAt)) {
    let file = latest.get(now);
    // A file that was moved over another is not that other.
    const hasArrived = !!change.from || namedAt > change.seq;
    if (!file || (hasArrived && file.changes.at(-1)?.after === null)) {
      latest.set(now, (file = { path: now, movedFrom: undefined, changes: [] }));
      files.push(file);
    }
    file.changes.push(change);
    if (change.from && file.changes[0]?.before !== null) {
      file.movedFrom ??= moves.follow(change.from, change.seq, { ...how, foldersOnly: true });
    }
  }
  for (const file of files) if (file.movedFrom === file.path) file.movedFrom = undefined;
  return files;
}

/** A path as the panel shows it. One in another of the thread's folders begins with that folder's name. */
export function labelOf(folder: string, roots: string[], file: string): string {
  const root = isInside(folder, file) ? undefined : roots.find((each) => isInside(each, file));
  return displayPath(root ? path.dirname(root) : folder, file);
}

/** The patches and commands that changed a file, each named once. */
export const toolsOf = ({ changes }: ChangedFile): string[] => [
  ...new Set(changes.map(({ by }) => by).filter(Boolean)),
];
