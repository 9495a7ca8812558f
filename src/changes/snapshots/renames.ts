import { ancestry } from "../../base/paths";
import { type Difference, differencesWithin, isQuiet } from "./differences";
import { type Entry, isFolderEntry } from "./tree";
import { contentOf, type Version } from "./version";
import type { Sightings } from "./walk";

export type Rename = [from: Difference, to: Difference];

export interface Clues {
  sightings: Sightings;
  /** The moves that running patches name, from the new path to the old. */
  patchMoves: Map<string, string>;
  /** An entry's version as it is to be recorded, or undefined if there is no copy. */
  versionOf: (entry: Entry) => Version | undefined;
}

/** Finds the folders that were renamed, and replaces what seemed to come and go with them by what changed inside. */
export function findFolderRenames(found: Difference[], sightings: Sightings) {
  const gone = new Map(
    found.filter(({ old, now }) => !now && isFolderEntry(old)).map((each) => [each.old?.inode, each]),
  );
  const renames: Rename[] = [];
  const [ends, above] = [new Set<string>(), new Set<string>()];
  const isMoved = ({ path }: Difference) => ancestry(path).some((each) => ends.has(each));
  for (const to of found.filter(({ old, now }) => !old && isFolderEntry(now))) {
    const from = gone.get(to.now?.inode);
    if (!from || !isSameFile(from.old, to.now, sightings) || isOfNoInterest(from, to)) continue;
    // Renames that lie within each other are left to be told file by file.
    if ([from, to].some((each) => isMoved(each) || above.has(each.path))) continue;
    renames.push([from, to]);
    for (const { path } of [from, to]) {
      ends.add(path);
      for (const folder of ancestry(path)) above.add(folder);
    }
  }
  if (renames.length === 0) return { renames, rest: found };
  const within = renames.flatMap(([{ old }, to]) => [...differencesWithin({ ...to, old })]);
  return { renames, rest: [...found.filter((each) => !isMoved(each)), ...within] };
}

/** A file was renamed if a patch says so, or if its inode or its content has turned up elsewhere. */
export function findFileRenames(found: Difference[], { sightings, patchMoves, versionOf }: Clues): Rename[] {
  const isFile = (entry: Entry | undefined): entry is Entry => !!entry && !isFolderEntry(entry);
  const contentIn = (entry: Entry) => (entry.size > 0 ? contentOf(versionOf(entry) ?? null) : undefined);
  const gone = new Map<string | number | undefined, Difference>();
  for (const each of found) {
    if (each.now || !isFile(each.old)) continue;
    for (const key of [each.path, each.old.inode, contentIn(each.old)]) gone.set(key, each);
  }
  gone.delete(undefined);

  const bestFirst: ((to: Difference, now: Entry) => Difference | undefined)[] = [
    (to) => gone.get(patchMoves.get(to.path)),
    (_, now) => (isSameFile(gone.get(now.inode)?.old, now, sightings) ? gone.get(now.inode) : undefined),
    (to, now) => (to.old ? undefined : gone.get(contentIn(now))),
  ];
  const renames = new Map<Difference, Difference>();
  const arrived = new Set<Difference>();
  for (const sourceOf of gone.size > 0 ? bestFirst : []) {
    for (const to of found) {
      if (!isFile(to.now) || isFolderEntry(to.old) || arrived.has(to)) continue;
      const from = sourceOf(to, to.now);
      if (!from || renames.has(from) || isOfNoInterest(from, to)) continue;
      renames.set(from, to);
      arrived.add(to);
    }
  }
  return [...renames];
}

/** A file system gives a deleted file's inode to the next new one, but that is born after the other's last change. */
function isSameFile(old: Entry | undefined, now: Entry | undefined, sightings: Sightings): boolean {
  if (!old || !now?.inode || old.inode !== now.inode) return false;
  const born = sightings.get(now)?.born ?? 0;
  return (old.size === now.size && old.mtime === now.mtime) || (born > 0 && born <= old.ctime);
}

/** Renames within ignored folders are the business of build tools. */
const isOfNoInterest = (from: Difference, to: Difference) => isQuiet(from, from.old) && isQuiet(to, to.now);
