import path from "node:path";
import { displayPath, isInside } from "../../base/paths";
import { hasFile, isFolder, type Version } from "../snapshots/version";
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

/** False for a change that only creates or removes a folder, which goes with its files unlisted. */
export const isListed = (change: Change): boolean => !!change.from || hasFile(change);

const isGone = (version: Version | undefined) => version === null;

export function locate(moves: Moves, { path: file, seq, after }: Change, how: Following = {}): string {
  return moves.follow(file, seq, { ...how, foldersOnly: after === null });
}

/** Groups changes, given oldest first, by where their files are now. */
export function byFile(moves: Moves, changes: Change[], how: Following = {}): ChangedFile[] {
  const latest = new Map<string, ChangedFile>();
  const files: ChangedFile[] = [];
  for (const change of changes.filter(isListed)) {
    const now = locate(moves, change, how);
    let file = latest.get(now);
    // A file that was moved over another is not that other.
    if (!file || (change.from && isGone(file.changes.at(-1)?.after))) {
      latest.set(now, (file = { path: now, movedFrom: undefined, changes: [] }));
      files.push(file);
    }
    file.changes.push(change);
    if (change.from && !isGone(file.changes[0]?.before)) {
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
