import path from "node:path";
import { lagOf } from "../../base/files";
import { ancestry } from "../../base/paths";
import { type Difference, isQuiet } from "./differences";
import { type Clues, findFileRenames, type Rename } from "./renames";
import { isFolderEntry, type LeftOut } from "./tree";
import { folderMode, makeVersion, plainFileMode, type Step } from "./version";

/** Something that happened on disk. Who did it is decided later. */
export interface DiskChange extends Step {
  path: string;
  /** Set for a move, which leaves the content as it is. An edit that came with it is a change of its own. */
  from?: string | undefined;
  /** Set where one side was not copied, so that there is no step to record. */
  leftOut?: LeftOut | undefined;
  /** It exists now, and is ignored. */
  isIgnored?: boolean;
  /** A new file or folder that is ignored, such as build output. */
  isNewlyIgnored?: boolean;
  /** Its content seems older than the previous scan, and so may have come from a place that no snapshot covers. */
  predates?: boolean;
}

interface Evidence extends Clues {
  /** When the previous scan began. */
  since: number;
}

/** The changes that lead from one snapshot to the next, in an order in which they could have been made. */
export function changesOf(folderRenames: Rename[], found: Difference[], evidence: Evidence): DiskChange[] {
  const waiting = new Map(found.map((each) => [each.path, each]));
  const predates = predating(found, evidence);
  const changes: DiskChange[] = [];
  const add = (difference: Difference | undefined) => {
    const change = difference && changeOf(difference, evidence);
    if (change) changes.push({ ...change, predates: predates(difference) });
    if (difference) waiting.delete(difference.path);
  };

  const edits: Difference[] = [];
  for (const renames of [folderRenames, findFileRenames(found, evidence)]) {
    // First the way is cleared: folders are made, and the files that will be replaced go.
    for (const [, to] of renames) {
      for (const folder of ancestry(path.dirname(to.path))) add(waiting.get(folder));
      if (to.old) add({ ...to, now: undefined });
    }
    for (const [{ path: from, old }, to] of renames) {
      const isFolder = isFolderEntry(old);
      const copied = old && !isFolder ? evidence.versionOf(old) : undefined;
      const version = copied ?? makeVersion(isFolder ? folderMode : plainFileMode);
      changes.push({ path: to.path, from, before: version, after: version });
      const isComparable = !!old?.version && !!to.now?.version;
      if (!isFolder && (isComparable || old?.mtime !== to.now?.mtime)) edits.push({ ...to, old });
      for (const file of [from, to.path]) waiting.delete(file);
    }
  }
  const edited = edits.flatMap((each) => changeOf(each, evidence) ?? []);
  for (const difference of waiting.values()) add(difference);
  return [...changes, ...edited];
}

function predating(found: Difference[], { sightings, since }: Evidence): (difference: Difference) => boolean {
  const copied = new Set(found.filter(({ old }) => old?.version).map(({ old }) => old?.inode));
  const lost = found.filter(({ old, now }) => !now && old?.leftOut && old.size > 0);
  const [lostNames, lostSizes] = [
    new Set(lost.map((each) => path.basename(each.path))),
    new Set(lost.map(({ old }) => old?.size)),
  ];
  return ({ path: file, old, now }) => {
    if (!now || isFolderEntry(now)) return false;
    // A copy of a file that vanished from an ignored folder has new times, and is all that is left of it.
    if (lostSizes.has(now.size) || (!old && lostNames.has(path.basename(file)))) return true;
    const oldest = Math.min(sightings.get(now)?.born || Infinity, now.mtime);
    return oldest < since - lagOf(oldest) && !copied.has(now.inode);
  };
}

function changeOf(difference: Difference, { sightings, versionOf }: Evidence): DiskChange | undefined {
  const { path: file, old, now } = difference;
  if (isQuiet(difference, old) || isQuiet(difference, now)) return undefined;
  const [before, after] = [old ? versionOf(old) : null, now ? versionOf(now) : null];
  const isIgnored = !!now && !!sightings.get(now)?.ignored;
  const place = { path: file, isIgnored, isNewlyIgnored: isIgnored && !old };
  if (before !== undefined && after !== undefined) {
    return before === after ? undefined : { ...place, before, after };
  }
  return { ...place, before: null, after: null, leftOut: old?.leftOut ?? now?.leftOut ?? "unreadable" };
}
