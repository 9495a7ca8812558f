import path from "node:path";
import { type Entry, isFolderEntry, type Tree } from "./tree";

/** A path whose entry differs between two snapshots. */
export interface Difference {
  path: string;
  old: Entry | undefined;
  now: Entry | undefined;
  /** It lies in a folder that is ignored in one of them. */
  inIgnored: boolean;
}

/** Whether one side of a difference is merely listed in an ignored folder, so that its changes go unmentioned. */
export const isQuiet = ({ inIgnored }: Difference, side: Entry | undefined): boolean =>
  inIgnored && side?.leftOut === "ignored";

/** A folder comes before what it holds. */
export function* differences(
  dir: string,
  before: Tree | undefined,
  after: Tree | undefined,
  inIgnored = false,
): Generator<Difference> {
  if (before === after) return;
  for (const name of new Set([...(before?.entries.keys() ?? []), ...(after?.entries.keys() ?? [])])) {
    const [old, now] = [before?.entries.get(name), after?.entries.get(name)];
    if (old === now) continue;
    const difference = { path: path.join(dir, name), old, now, inIgnored };
    if (!isSame(old, now)) yield difference;
    yield* differencesWithin(difference);
  }
}

export function* differencesWithin({ path: dir, old, now, inIgnored }: Difference): Generator<Difference> {
  // Nothing is known of what is in a folder that could not be listed.
  if (
    [old, now].some(
      (each) => each?.leftOut && each.leftOut !== "ignored" && !each.tree && isFolderEntry(each),
    )
  ) {
    return;
  }
  const wasIgnored = isFolderEntry(old) && old?.leftOut === "ignored";
  const isIgnored = isFolderEntry(now) && now?.leftOut === "ignored";
  for (const difference of differences(dir, old?.tree, now?.tree, inIgnored || wasIgnored || isIgnored)) {
    // An ignored folder's tree lacks names, so those that appear when it stops being ignored need not be new.
    const mayBeOld = !difference.old && wasIgnored && !!now?.version;
    if (!mayBeOld) yield difference;
  }
}

/** Whether only our own record of it has changed, as when the ignore rules do. */
function isSame(old: Entry | undefined, now: Entry | undefined): boolean {
  if (!old || !now) return false;
  if (isFolderEntry(old) && isFolderEntry(now)) return !old.tree || !!now.tree;
  if (old.version && old.version === now.version) return true;
  const unmodified = old.size === now.size && old.mtime === now.mtime;
  return old.version && now.version
    ? unmodified && old.ctime === now.ctime && !old.recheck
    : unmodified && old.inode === now.inode;
}
