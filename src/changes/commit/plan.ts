import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import path from "node:path";
import { displayPath, isInside } from "../../base/paths";
import { type Place, stagedTree, type TreeCommit } from "../../git/commit";
import { Git } from "../../git/git";
import { headOf } from "../../git/refs";
import { type Move, ScratchTree } from "../../git/scratchTree";
import { compareTrees, treeOf } from "../../git/trees";
import { editsOf, isMovedFolder } from "../history/files";
import type { ListedFile } from "../history/listing";
import { readVersion, statsAt } from "../snapshots/disk";
import type { Objects } from "../snapshots/objects";
import { hashOf, isLink, modeOf, type Version } from "../snapshots/version";
import type { MixedFile, MixedWay } from "../types";
import { asInGit } from "./parts";
import { outcomeFor, type Versions } from "./results";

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
  const commit = await headOf(git);
  const trees = { head: await treeOf(git, commit), staged: await stagedTree(place) };
  const alreadyStaged = await compareTrees(git, trees.head, trees.staged);
  const head = await Base.open(objects, place, trees.head, files, () => true);
  // Made again, a move that the user has staged would take whatever has the old name now.
  const isStillToMake = ({ to }: Move) => !alreadyStaged.has(to);
  const staged =
    alreadyStaged.size > 0 && (await Base.open(objects, place, trees.staged, files, isStillToMake));

  const taken: ListedFile[] = [];
  const mixed: MixedFile[] = [];
  const results = new Map<string, Versions>();
  for (const file of files) {
    const name = nameOf(file.path);
    if (isMovedFolder(file) || (editsOf(file).length === 0 && head.has(name))) {
      taken.push(file);
      continue;
    }
    const inHead = await head.read(name);
    const outcome = await outcomeFor(objects, file, {
      head: inHead,
      staged: staged ? await staged.read(name) : inHead,
    });
    const way =
      outcome.kind === "mixed"
        ? [...outcome.ways.keys()].find((each) => each === chosen.get(file.path))
        : undefined;
    if (outcome.kind === "mixed") {
      mixed.push({ path: file.path, reason: outcome.reason, ways: [...outcome.ways.keys()], chosen: way });
    }
    const versions = outcome.kind === "parted" ? outcome.versions : way && outcome.ways.get(way);
    if (!versions) continue;
    taken.push(file);
    results.set(name, versions);
    // Where the user has renamed the file since, all of it includes losing its old name.
    for (const { path: old } of way === "whole" ? file.changes : []) {
      if (isInside(place.top, old) && !statsAt(old)) results.set(nameOf(old), { head: null, staged: null });
    }
  }

  const tree = await head.build(taken, results, "head");
  const after = staged ? await staged.build(taken, results, "staged") : tree;
  return { head: commit, tree, staged: { before: trees.staged, after }, taken, mixed };
}

/** A tree that the thread's changes go on top of: HEAD's, or what is staged. */
class Base {
  private constructor(
    private readonly objects: Objects,
    private readonly scratch: ScratchTree,
    private readonly movesIn: (files: ListedFile[]) => Move[],
    /** By the names that the files have after the moves. */
    private readonly copies: Map<string, string>,
  ) {}

  static async open(
    objects: Objects,
    place: Place,
    tree: string,
    files: ListedFile[],
    applies: (move: Move) => boolean,
  ) {
    const scratch = await ScratchTree.from(place.gitDir, tree, path.join(place.scratch, tree));
    const moves = (some: ListedFile[]) => movesIn(place.top, some).filter(applies);
    const names = files.map((file) => displayPath(place.top, file.path));
    return new Base(objects, scratch, moves, await scratch.checkOut(names, moves(files)));
  }

  has(name: string): boolean {
    return this.copies.has(name);
  }

  async read(name: string): Promise<Version> {
    const copy = this.copies.get(name);
    return copy ? asInGit(await readVersion(this.objects, copy)) : null;
  }

  async build(taken: ListedFile[], results: Map<string, Versions>, side: keyof Versions): Promise<string> {
    const all = [...results].map(([name, versions]) => ({ name, version: versions[side] }));
    await this.scratch.move(this.movesIn(taken));
    await this.scratch.remove(all.flatMap(({ name, version }) => (version === null ? name : [])));
    await this.scratch.add(
      all.flatMap(({ name, version }) =>
        version === null ? [] : { name, write: (file: string) => this.write(file, version) },
      ),
    );
    return this.scratch.write();
  }

  private async write(file: string, version: string): Promise<void> {
    const bytes = await this.objects.get(hashOf(version));
    mkdirSync(path.dirname(file), { recursive: true });
    if (isLink(version)) symlinkSync(bytes, file);
    else writeFileSync(file, bytes, { mode: modeOf(version) & 0o777, flag: "wx" });
  }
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
