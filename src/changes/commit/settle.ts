import { displayPath, isInside } from "../../base/paths";
import { readBlobs } from "../../git/blobs";
import { Git } from "../../git/git";
import { topOf } from "../../git/gitDir";
import { headOf } from "../../git/refs";
import {
  blobIn,
  compareTrees,
  ignoredAmong,
  stashedChanges,
  type TreeChanges,
  treeOf,
} from "../../git/trees";
import { editsOf } from "../history/files";
import { type Change, type History, isCommitted, isUndone } from "../history/history";
import { type ListedFile, listFiles } from "../history/listing";
import { statsAt } from "../snapshots/disk";
import type { Objects } from "../snapshots/objects";
import { makeVersion, type Version } from "../snapshots/version";
import { applySteps, applyWritten, partIn } from "./parts";

/** Finds the changes that need no more review since HEAD has moved: all but those still to be committed, from disk or the stash. */
export class Settler {
  /** The HEAD at which each change was last found to be still open. */
  private readonly checkedAt = new WeakMap<Change, string>();

  constructor(
    private readonly objects: Objects,
    private readonly isAway: (file: string) => boolean,
  ) {}

  async settledIn(history: History): Promise<Change[]> {
    const heads = new Map<string, string | undefined>();
    const tops = new Map<string, string | undefined>();
    /** For a change from before its folder was a repository. */
    const topAt = (root = "") => (tops.has(root) ? tops : tops.set(root, topOf(root))).get(root);
    const groups = new Map<string, { folder: string; from: string; to: string; changes: Change[] }>();
    for (const change of history.changes.values()) {
      if (isCommitted(change) || this.isAway(change.path)) continue;
      const { folder = topAt(change.turn.roots[0]), commit: from = "" } = change.head ?? {};
      if (!folder) continue;
      if (!heads.has(folder)) heads.set(folder, await headOf(new Git(folder)).catch(() => undefined));
      const to = heads.get(folder) ?? from;
      if (to === (this.checkedAt.get(change) ?? from)) continue;
      this.checkedAt.set(change, to);
      // Threads are told apart, since a commit can take one's lines of a file and leave another's.
      const key = [folder, from, change.turn.threads[0]].join();
      const group = groups.get(key) ?? { folder, from, to, changes: [] };
      groups.set(key, group);
      group.changes.push(change);
    }

    const settled: Change[][] = [];
    for (const { folder, from, to, changes } of groups.values()) {
      const standing = changes.filter((change) => !change.unsure && !isUndone(change));
      const files = await listFiles(this.objects, history, standing);
      const open = await this.stillOpen(topOf(folder) ?? folder, from, to, files).catch(() => files);
      const kept = new Set(open.flatMap((file) => file.changes));
      // A worktree that has gone meanwhile tells nothing, and is asked again once it is back.
      if (this.isAway(folder)) for (const change of changes) this.checkedAt.delete(change);
      else settled.push(changes.filter((change) => !kept.has(change)));
    }
    return settled.flat();
  }

  private async stillOpen(top: string, from: string, to: string, files: ListedFile[]): Promise<ListedFile[]> {
    if (files.length === 0) return [];
    const git = new Git(top);
    const nameOf = ({ path }: ListedFile) => displayPath(top, path);
    // A commit that was rewritten may have been pruned since.
    const oldTree = await treeOf(git, from).catch(() => treeOf(git, ""));
    const touched = await compareTrees(git, oldTree, await treeOf(git, to));
    const ignored = await ignoredAmong(top, files.map(nameOf));
    const inHead = await this.versionsIn(git, touched, files.map(nameOf));
    let inStash: Promise<Map<string, Version>[]> | undefined;
    const readStash = async () =>
      Promise.all(
        (await stashedChanges(git)).map((changes) => this.versionsIn(git, changes, files.map(nameOf))),
      );

    const isMoveOpen = (file: ListedFile) =>
      !!file.movedFrom &&
      !!statsAt(file.path) &&
      !touched.has(nameOf(file)) &&
      ![...touched.keys()].some((name) => isInside(nameOf(file), name));
    const areEditsOpen = async (file: ListedFile) => {
      const [name, part] = [nameOf(file), await partIn(this.objects, file)];
      const committed = inHead.get(name);
      const hasAll = async (version: Version | undefined) =>
        version !== undefined && (await applyWritten(this.objects, part, version)) === version;
      if (await hasAll(committed)) return false;
      const isOnDisk = !part.own || part.own.before !== part.own.after;
      if (isOnDisk && committed === undefined) return true;
      // Where the commit has other lines in their place, the user has made those changes their own.
      const applied =
        part.own && committed !== undefined
          ? await applySteps(this.objects, [part.own], committed)
          : undefined;
      if (applied !== undefined && applied !== committed) return true;
      for (const stashed of await (inStash ??= readStash())) if (await hasAll(stashed.get(name))) return true;
      return false;
    };

    const open: ListedFile[] = [];
    for (const file of files.filter((each) => !ignored.has(nameOf(each)))) {
      if (isMoveOpen(file) || (editsOf(file).length > 0 && (await areEditsOpen(file)))) open.push(file);
    }
    return open;
  }

  /** What some changes make of those of these names that they touch. */
  private async versionsIn(git: Git, changes: TreeChanges, names: string[]): Promise<Map<string, Version>> {
    const blobs = names.flatMap((name) =>
      changes.has(name) ? { name, blob: blobIn(changes.get(name)?.after ?? "") } : [],
    );
    const ids = blobs.flatMap(({ blob }) => blob?.id ?? []);
    const contents = ids.length > 0 ? await readBlobs(git, ids) : undefined;
    const versions = new Map<string, Version>();
    for (const { name, blob } of blobs) {
      const bytes = blob && contents?.get(blob.id);
      versions.set(name, bytes ? makeVersion(blob.mode, await this.objects.put(bytes)) : null);
    }
    return versions;
  }
}
