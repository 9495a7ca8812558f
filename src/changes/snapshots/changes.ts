import path from "node:path";
import { lagOf } from "../../base/files";
import { ancestry } from "../../base/paths";
import { type Difference, differencesWithin } from "./differences";
import { type Entry, isFolderEntry, type LeftOut } from "./tree";
import { contentOf, folderMode, makeVersion, plainFileMode, type Step, type Version } from "./version";
import type { Sighting } from "./walk";

/** Something that happened on disk. Who did it is decided later. */
export interface DiskChange extends Step {
  path: string;
  /** Set for a move, which leaves the content as it is. An edit that came with it is a change of its own. */
  from?: string | undefined;
  /** Set where one side was not copied, so that there is no step to record. */
  leftOut?: LeftOut | undefined;
  /** A new file or folder that is ignored, such as build output. */
  isNewlyIgnored?: boolean;
  /** Its content seems older than the previous scan, and so may have come from a place that no snapshot covers. */
  predates?: boolean;
}

interface Evidence {
  sightings: Map<Entry, Sighting>;
  /** The moves that running patches name, from the new path to the old. */
  patchMoves: Map<string, string>;
  /** When the previous scan began. */
  since: number;
  /** An entry's version as it is to be recorded, or undefined if there is no copy. */
  versionOf: (entry: Entry) => Version | undefined;
}

type Move = [from: Difference, to: Difference];

/** Finds the folders that were renamed, and replaces what seemed to come and go with them by what changed inside. */
export function findFolderMoves(found: Difference[], sightings: Evidence["sightings"]) {
  const gone = new Map(
    found.filter(({ old, now }) => !now && isFolderEntry(old)).map((each) => [each.old?.inode, each]),
  );
  const moves: Move[] = [];
  const ends = new Set<string>();
  const isMoved = ({ path: file }: Difference) => ancestry(file).some((each) => ends.has(each));
  for (const to of found.filter(({ old, now }) => !old && isFolderEntry(now))) {
    const from = gone.get(to.now?.inode);
    if (!from || !isSameFile(from.old, to.now, sightings) || isMoved(from) || isMoved(to)) continue;
    if (!isCovered(from, to) || isEntangled(from, to, ends)) continue;
    moves.push([from, to]);
    ends.add(from.path).add(to.path);
  }
  if (moves.length === 0) return { moves, rest: found };
  // A tree that has just entered an ignored folder lacks names, which would look like deletions.
  const within = moves.flatMap(([{ old }, to]) =>
    to.now?.leftOut ? [] : [...differencesWithin({ ...to, old })],
  );
  return { moves, rest: [...found.filter((each) => !isMoved(each)), ...within] };
}

/** The changes that lead from one snapshot to the next, in an order in which they could have been made. */
export function changesOf(folderMoves: Move[], found: Difference[], evidence: Evidence): DiskChange[] {
  const waiting = new Map(found.map((each) => [each.path, each]));
  const predates = predating(found, evidence);
  const changes: DiskChange[] = [];
  const add = (difference: Difference | undefined, moved = false) => {
    const change = difference && changeOf(difference, evidence);
    if (change) changes.push({ ...change, predates: !moved && predates(difference) });
    if (difference) waiting.delete(difference.path);
  };

  for (const [from, to] of [...folderMoves, ...findFileMoves(found, evidence)]) {
    for (const folder of ancestry(path.dirname(to.path))) add(waiting.get(folder));
    if (to.old) add({ ...to, now: undefined });
    const isFolder = isFolderEntry(from.old);
    const copied = !isFolder && from.old && evidence.versionOf(from.old);
    const version = copied || makeVersion(isFolder ? folderMode : plainFileMode);
    changes.push({ path: to.path, from: from.path, before: version, after: version });
    const edited = from.old?.version && to.now?.version ? true : from.old?.mtime !== to.now?.mtime;
    if (!isFolder && edited) add({ ...to, old: from.old }, true);
    for (const { path: file } of [from, to]) waiting.delete(file);
  }
  for (const difference of waiting.values()) add(difference);
  return changes;
}

/** A file was moved if a patch says so, or if its inode or its content has turned up elsewhere. */
function findFileMoves(found: Difference[], { sightings, patchMoves, versionOf }: Evidence): Move[] {
  const isFile = (entry: Entry | undefined): entry is Entry => !!entry && !isFolderEntry(entry);
  const contentIn = (entry: Entry) => (entry.size > 0 ? contentOf(versionOf(entry) ?? null) : undefined);
  const gone = new Map<string | number | undefined, Difference>();
  for (const each of found) {
    if (!each.now && isFile(each.old)) {
      for (const key of [each.path, each.old.inode, contentIn(each.old)]) gone.set(key, each);
    }
  }
  gone.delete(undefined);

  const moves = new Map<Difference, Difference>();
  const arrived = new Set<Difference>();
  const clues = [
    (to: Difference) => gone.get(patchMoves.get(to.path)),
    (_: Difference, now: Entry) =>
      [gone.get(now.inode)].find((from) => isSameFile(from?.old, now, sightings)),
    (to: Difference, now: Entry) => (to.old ? undefined : gone.get(contentIn(now))),
  ];
  for (const clue of gone.size > 0 ? clues : []) {
    for (const to of found) {
      const from =
        isFile(to.now) && !isFolderEntry(to.old) && !arrived.has(to) ? clue(to, to.now) : undefined;
      if (!from || moves.has(from) || !isCovered(from, to)) continue;
      moves.set(from, to);
      arrived.add(to);
    }
  }
  return [...moves];
}

/** A file system gives a deleted file's inode to the next new one, but that is born after the other's last change. */
function isSameFile(
  old: Entry | undefined,
  now: Entry | undefined,
  sightings: Evidence["sightings"],
): boolean {
  if (!old || !now?.inode || old.inode !== now.inode) return false;
  const born = sightings.get(now)?.born ?? 0;
  return (
    (old.size === now.size && old.mtime === now.mtime) || (born > 0 && born <= old.ctime && !old.recheck)
  );
}

/** Moves within ignored folders are the business of build tools. */
const isCovered = (from: Difference, to: Difference) => !(isQuiet(from, from.old) && isQuiet(to, to.now));
const isQuiet = ({ inIgnored }: Difference, entry: Entry | undefined) =>
  inIgnored && entry?.leftOut === "ignored";

/** Whether one of the folders holds an end of an earlier move. */
const isEntangled = (from: Difference, to: Difference, ends: Set<string>) =>
  [...ends].some((end) => [from, to].some((each) => end.startsWith(each.path + path.sep)));

function predating(found: Difference[], { sightings, since }: Evidence): (difference: Difference) => boolean {
  const replaced = found.flatMap(({ path: file, old }) =>
    old && !isFolderEntry(old) ? { file, ...old } : [],
  );
  const copied = new Set(replaced.filter(({ version }) => version).map(({ inode }) => inode));
  const vanished = found.filter(({ old, now }) => !now && old?.leftOut && old.size > 0);
  const lost = new Set(vanished.flatMap(({ path: file, old }) => [path.basename(file), old?.size]));
  return ({ path: file, old, now }) => {
    if (!now || isFolderEntry(now) || old?.inode === now.inode) return false;
    // A copy of a file that vanished from an ignored folder has new times, and is all that is left of it.
    if (!old && (lost.has(path.basename(file)) || lost.has(now.size))) return true;
    const oldest = Math.min(sightings.get(now)?.born || Infinity, now.mtime);
    return oldest < since - lagOf(oldest) && !copied.has(now.inode);
  };
}

function changeOf(difference: Difference, { sightings, versionOf }: Evidence): DiskChange | undefined {
  const { path: file, old, now } = difference;
  if (isQuiet(difference, old) || isQuiet(difference, now)) return undefined;
  const [before, after] = [old ? versionOf(old) : null, now ? versionOf(now) : null];
  const isNewlyIgnored = !old && !!now && !!sightings.get(now)?.ignored;
  if (before !== undefined && after !== undefined) {
    return before === after ? undefined : { path: file, before, after, isNewlyIgnored };
  }
  return {
    path: file,
    before: null,
    after: null,
    leftOut: old?.leftOut ?? now?.leftOut ?? "unreadable",
    isNewlyIgnored,
  };
}
