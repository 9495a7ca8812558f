import { randomUUID } from "node:crypto";
import { mkdir, realpath, rm } from "node:fs/promises";
import path from "node:path";
import pLimit, { type LimitFunction } from "p-limit";
import { displayPath } from "../../base/paths";
import { type Committed, commitTree, type Place } from "../../git/commit";
import { Git } from "../../git/git";
import { ownGitDir, topOf } from "../../git/gitDir";
import { changedFiles, compareTrees, ignoredAmong, treeOf } from "../../git/trees";
import { type Change, isUndone } from "../history/history";
import { type ListedFile, listFiles } from "../history/listing";
import type { Marks } from "../reviewMarks";
import type { Storage } from "../storage";
import type { CommitPreview, MixedWay } from "../types";
import { type Plan, planCommit } from "./plan";

interface Needs {
  storage: Storage;
  marks: Marks;
  /** Runs a task between undos, on a history that is up to date. */
  exclusive: <T>(task: () => Promise<T>) => Promise<T>;
  /** The thread's changes that no commit has settled. */
  changes: () => Change[];
}

/** By path: what to do with a file in which the thread's changes cannot be parted from others'. */
type Chosen = ReadonlyMap<string, MixedWay>;

/** By repository. A commit that waits in a hook has its changes staged, which no other may build on. */
const queues = new Map<string, LimitFunction>();

/** Commits what one thread has changed and the user has not undone, a repository at a time. */
export class ThreadCommits {
  constructor(private readonly needs: Needs) {}

  /** The top folders of the repositories that the changes are in. */
  repositories(): Promise<string[]> {
    return this.needs.exclusive(async () => [...(await this.filesByRepository()).keys()]);
  }

  /** Changes nothing but Git's store of objects. */
  preview(top: string, chosen: Chosen): Promise<CommitPreview> {
    return this.inScratch(top, async (place) => (await this.plan(place, chosen)).preview);
  }

  /** Commits only if that would still be what was `shown`. Otherwise it resolves with what it would be now. */
  commit(
    shown: CommitPreview,
    chosen: Chosen,
    message: string,
    signal: AbortSignal,
  ): Promise<Committed | { outdated: CommitPreview }> {
    const inTurn = queues.get(shown.top) ?? pLimit(1);
    queues.set(shown.top, inTurn);
    const attempt = async (place: Place) => {
      const { plan, preview } = await this.plan(place, chosen);
      const isOpen = preview.mixed.some((file) => !file.chosen);
      if (preview.tree !== shown.tree || preview.base !== shown.base || isOpen) return { outdated: preview };
      const committed = await commitTree(place, plan, message, signal);
      await this.needs.marks.committed(plan.taken.flatMap(({ changes }) => changes));
      return committed;
    };
    return inTurn(() => this.inScratch(shown.top, attempt));
  }

  private plan(place: Place, chosen: Chosen): Promise<{ plan: Plan; preview: CommitPreview }> {
    const { top } = place;
    const git = new Git(top);
    return this.needs.exclusive(async () => {
      const all = (await this.filesByRepository()).get(top) ?? [];
      const nameOf = (file: ListedFile) => displayPath(top, file.path);
      const ignored = await ignoredAmong(top, all.map(nameOf));
      const files = all.filter((file) => !ignored.has(nameOf(file)));
      const plan = await planCommit(this.needs.storage.objects, place, files, chosen);
      const { tree, mixed } = plan;
      const base = await treeOf(git, plan.head);
      const names = [...(await compareTrees(git, base, tree)).keys()];
      const listed = await changedFiles(git, base, tree);
      return { plan, preview: { top, base, tree, names, files: listed, mixed, ignored: [...ignored] } };
    });
  }

  private async filesByRepository(): Promise<Map<string, ListedFile[]>> {
    const { objects, log } = this.needs.storage;
    const standing = this.needs.changes().filter((change) => !change.unsure && !isUndone(change));
    const files = await listFiles(objects, log.history, standing);
    const arrivals = new Set(files.flatMap((file) => (file.movedFrom ? file.path : [])));
    const [tops, repositories] = [new Map<string, string | undefined>(), new Map<string, ListedFile[]>()];
    // A file that another was moved over goes with that move.
    for (const file of files.filter((each) => each.movedFrom ?? !arrivals.has(each.path))) {
      const folder = path.dirname(file.path);
      if (!tops.has(folder)) tops.set(folder, topOf(folder));
      const top = tops.get(folder);
      if (!top) continue;
      if (!repositories.has(top)) repositories.set(top, []);
      repositories.get(top)?.push(file);
    }
    return repositories;
  }

  /** Not in the system's temp folder, which Codex's commands can write. */
  private async inScratch<T>(top: string, work: (place: Place) => Promise<T>): Promise<T> {
    const gitDir = ownGitDir(top);
    if (!gitDir) throw new Error(`${top} is no longer a Git repository.`);
    const scratch = path.join(this.needs.storage.scratchDir, randomUUID());
    await mkdir(scratch, { recursive: true, mode: 0o700 });
    try {
      return await work({ top, gitDir, scratch: await realpath(scratch) });
    } finally {
      await rm(scratch, { recursive: true, force: true, maxRetries: 3 });
    }
  }
}
