import { displayPath, isInside } from "../../base/paths";
import { readBlobs } from "../../git/blobs";
import { Git } from "../../git/git";
import { topOf } from "../../git/gitDir";
import { headOf } from "../../git/refs";
import { blobIn, compareTrees, ignoredAmong, treeOf } from "../../git/trees";
import { editsOf } from "../history/files";
import { type Change, type History, isCommitted, isUndone } from "../history/history";
import { type ListedFile, listFiles } from "../history/listing";
import { statsAt } from "../snapshots/disk";
import type { Objects } from "../snapshots/objects";
import { makeVersion } from "../snapshots/version";
import { applyWritten, partIn } from "./parts";

/** Finds the changes that need no more review since HEAD has moved: all but those that are still there to be committed. */
export class Settler {
  /** The HEAD at which each change was last found to be still open. */
  private readonly checkedAt = new WeakMap<Change, string>();

  constructor(private readonly objects: Objects) {}

  async settledIn(history: History): Promise<Change[]> {
    const heads = new Map<string, string | undefined>();
    const groups = new Map<string, { folder: string; from: string; to: string; changes: Change[] }>();
    for (const change of history.changes.values()) {
      if (!change.head || isCommitted(change)) continue;
      const { folder, commit: from } = change.head;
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
      const open = await this.stillOpen(topOf(folder) ?? folder, from, to, files).catch(() => []);
      const kept = new Set(open.flatMap((file) => file.changes));
      settled.push(changes.filter((change) => !kept.has(change)));
    }
    return settled.flat();
  }

  private async stillOpen(top: string, from: string, to: string, files: ListedFile[]): Promise<ListedFile[]> {
    if (files.length === 0) return [];
    const git = new Git(top);
    const nameOf = ({ path }: ListedFile) => displayPath(top, path);
    const touched = await compareTrees(git, await treeOf(git, from), await treeOf(git, to));
    const ignored = await ignoredAmong(git, files.map(nameOf));
    const blobOf = (file: ListedFile) => blobIn(touched.get(nameOf(file))?.after ?? "");
    const blobs = await readBlobs(
      git,
      files.flatMap((file) => blobOf(file)?.id ?? []),
    );

    const isMoveOpen = (file: ListedFile) =>
      !!file.movedFrom &&
      !!statsAt(file.path) &&
      !touched.has(nameOf(file)) &&
      ![...touched.keys()].some((name) => isInside(nameOf(file), name));
    const areEditsOpen = async (file: ListedFile) => {
      const part = await partIn(this.objects, file);
      if (part.own && part.own.before === part.own.after) return false;
      if (!touched.has(nameOf(file))) return true;
      const blob = blobOf(file);
      const bytes = blob && blobs.get(blob.id);
      const inHead = bytes ? makeVersion(blob.mode, await this.objects.put(bytes)) : null;
      // Where the commit has other lines in their place, the user has made those changes their own.
      const applied = await applyWritten(this.objects, part, inHead);
      return applied !== undefined && applied !== inHead;
    };

    const open: ListedFile[] = [];
    for (const file of files.filter((each) => !ignored.has(nameOf(each)))) {
      if (isMoveOpen(file) || (editsOf(file).length > 0 && (await areEditsOpen(file)))) open.push(file);
    }
    return open;
  }
}
