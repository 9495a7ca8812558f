import path from "node:path";
import { displayPath, isInside } from "../../base/paths";
import { type Place, stagedTree, type TreeCommit } from "../../git/commit";
import { Git } from "../../git/git";
import { headOf } from "../../git/refs";
import { type Move, ScratchTree } from "../../git/scratchTree";
import { treeOf } from "../../git/trees";
import { editsOf, isMovedFolder } from "../history/files";
import type { ListedFile } from "../history/listing";
import { readVersion, statsAt, writeVersion } from "../snapshots/disk";
import type { Objects } from "../snapshots/objects";
import type { Version } from "../snapshots/version";
import type { MixedFile, MixedWay } from "../types";
import { applySteps, applyWritten, asInGit, partIn } from "./parts";

/** A file's version in the commit, and in the index afterwards. */
type Result = [committed: Version, staged: Version];

export interface Plan extends TreeCommit {
  /** The files that the commit deals with, whether or not Git's copy of them changes. */
  taken: ListedFile[];
  /** Those in which the thread's changes cannot be parted from others'. Without a choice they are left out. */
  mixed: MixedFile[];
}

/** Works out a commit of these files' changes alone, and an index that has them on top of what is staged. */
export async function planCommit(
  objects: Objects,
  place: Place,
  files: ListedFile[],
  chosen: ReadonlyMap<string, MixedWay>,
): Promise<Plan> {
  const git = new Git(place.top);
  const nameOf = (file: string) => displayPath(place.top, file);
  const head = await headOf(git);
  const [headTree, staged] = [await treeOf(git, head), await stagedTree(place)];
  const bases = await Promise.all(
    [...new Set([headTree, staged])].map((tree) =>
      ScratchTree.from(place.gitDir, tree, path.join(place.scratch, tree)),
    ),
  );
  const names = files.map((file) => nameOf(file.path));
  const copies = await Promise.all(bases.map((base) => base.checkOut(names, movesIn(place.top, files))));

  const [taken, mixed]: [ListedFile[], MixedFile[]] = [[], []];
  const results = new Map<string, Result>();
  for (const file of files) {
    const name = nameOf(file.path);
    const [headCopy, stagedCopy] = [copies[0]?.get(name), copies.at(-1)?.get(name)];
    if (isMovedFolder(file) || (editsOf(file).length === 0 && headCopy)) {
      taken.push(file);
      continue;
    }
    const read = async (copy?: string) => (copy ? asInGit(await readVersion(objects, copy)) : null);
    const outcome = await resultsFor(objects, file, [await read(headCopy), await read(stagedCopy)]);
    const way = chosen.get(file.path);
    const result = "reason" in outcome ? way && outcome.ways.get(way) : outcome;
    if ("reason" in outcome) {
      const ways = [...outcome.ways.keys()];
      mixed.push({
        path: file.path,
        reason: outcome.reason,
        ways,
        chosen: ways.find((each) => each === way),
      });
    }
    if (!result) continue;
    taken.push(file);
    results.set(name, result);
    // Where the user has renamed the file since, all of it is its new name too.
    const oldNames = way === "whole" ? file.changes.map((change) => change.path) : [];
    for (const old of oldNames.filter((each) => isInside(place.top, each) && !statsAt(each))) {
      results.set(nameOf(old), [null, null]);
    }
  }

  const trees: string[] = [];
  for (const [side, base] of bases.entries()) {
    await base.move(movesIn(place.top, taken));
    await base.put([...results.keys()], async (name, file) => {
      const version = results.get(name)?.[side];
      if (version) await writeVersion(objects, file, version, path.join(place.scratch, "partial"));
    });
    trees.push(await base.write());
  }
  const [tree = headTree, stagedAfter = tree] = trees;
  return { head, tree, staged: { before: staged, after: stagedAfter }, taken, mixed };
}

/** One result if the thread's changes can be parted from all others, and else one for each way that the user can choose. */
async function resultsFor(
  objects: Objects,
  file: ListedFile,
  [inHead, inIndex]: Result,
): Promise<Result | { reason: string; ways: Map<MixedWay, Result | undefined> }> {
  const part = await partIn(objects, file);
  const { onDisk, own } = part;
  const withStaged = async (committed: Version | undefined): Promise<Result | undefined> => {
    if (committed === undefined) return undefined;
    if (inIndex === inHead) return [committed, committed];
    if (inIndex === onDisk) return [committed, inIndex];
    let staged = own && (await applySteps(objects, [own], inIndex));
    if (staged === undefined) staged = await applyWritten(objects, part, inIndex);
    return staged === undefined ? undefined : [committed, staged];
  };

  const isUntracked = inHead === null && onDisk !== null && part.written[0]?.before !== null;
  const committed = own && !isUntracked ? await applySteps(objects, [own], inHead) : undefined;
  const parted = await withStaged(committed);
  if (parted) return parted;

  const ways = new Map<MixedWay, Result | undefined>([["whole", [onDisk, onDisk]]]);
  const asWritten = !own && !isUntracked && (await withStaged(await applyWritten(objects, part, inHead)));
  if (asWritten) ways.set("asWritten", asWritten);
  ways.set("leaveOut", undefined);
  const reason = isUntracked
    ? "It was there before Codex changed it, and is not in Git under this name."
    : !own
      ? "Codex's lines have been edited since."
      : committed === undefined
        ? "Codex changed lines that had uncommitted edits."
        : "Other edits to the same lines are staged.";
  return { reason, ways };
}

/** In the order in which they were made. One into or out of the repository is a new or a missing file to Git. */
function movesIn(top: string, files: ListedFile[]): Move[] {
  return files
    .filter((file) => file.movedFrom && (file.after === null || statsAt(file.path)))
    .flatMap(({ changes }) => changes)
    .sort((a, b) => a.seq - b.seq)
    .flatMap(({ from, path: to }) =>
      from && isInside(top, from) && isInside(top, to)
        ? { from: displayPath(top, from), to: displayPath(top, to) }
        : [],
    );
}
