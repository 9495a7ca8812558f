import pLimit from "p-limit";
import { errorMessage } from "../../base/errors";
import { omit, without } from "../../base/lists";
import type { Log } from "../../base/log";
import { isAlive, type Presence } from "../../changes";
import { type Losses, placeOf, type Records, type Worktree } from "../../checkout/worktree";
import type { Thread } from "../../threads";

/** Of the worktrees whose threads are all closed, this many stay on disk. */
export const MAX_IDLE_WORKTREES = 10;

interface Needs {
  records: Records;
  presence: Presence;
  worktrees: { readonly all: Worktree[]; of(key: string): Worktree | undefined };
  /** Whether a thread is open or being opened in this window. */
  isOpen: (key: string) => boolean;
  /** Nothing has been typed or sent in a thread, and the side bar has left it. */
  isAbandoned: (key: string) => Promise<boolean>;
  thread: (key: string) => Thread | undefined;
  report: (problem: string) => void;
  log: Log;
}

/** Decides which of a folder's worktrees go, and when. */
export class CleanUp {
  private readonly inOrder = pLimit(1);

  constructor(private readonly needs: Needs) {}

  /** Removes the worktrees that no thread needs, and the idle ones past the cap. One that has to stay waits for next time. */
  run(): Promise<void> {
    const { records, worktrees } = this.needs;
    return this.inOrder(async () => {
      await records.refresh();
      await this.discardAbandoned();
      const onDisk = worktrees.all.filter(({ isPresent }) => isPresent);
      const idle = onDisk.filter((each) => this.isIdle(each) && !this.isUnneeded(each));
      const surplus = idle.sort((a, b) => b.record.usedAt - a.record.usedAt).slice(MAX_IDLE_WORKTREES);
      for (const worktree of [...onDisk.filter((each) => this.isUnneeded(each)), ...surplus]) {
        if (worktree.task) continue;
        await worktree
          .remove(() => this.isUnneeded(worktree) || this.isIdle(worktree))
          .catch((error: unknown) => this.logStaying(worktree, error));
      }
      await this.forgetUnused();
    });
  }

  /** A thread has been archived or has moved out. The user is told if the worktree should go and cannot. */
  async left(worktree: Worktree): Promise<void> {
    if (!this.isUnneeded(worktree)) return;
    await worktree
      .remove(() => this.isUnneeded(worktree))
      .catch((error: unknown) => this.reportStaying(worktree, error));
  }

  /** What deleting a thread would lose. Undefined if it has no worktree to itself. */
  async lossesOf(key: string): Promise<Losses | undefined> {
    const all = await Promise.all(this.ownedBy(key).map((worktree) => worktree.losses()));
    if (all.length === 0) return undefined;
    return all.reduce((a, b) => ({
      files: [...a.files, ...b.files],
      fileCount: a.fileCount + b.fileCount,
      commits: a.commits + b.commits,
    }));
  }

  /** Throws, with the next step, if the thread's worktree could not go with it. Unload the thread first. */
  async requireDeletable(key: string): Promise<void> {
    for (const worktree of this.ownedBy(key)) {
      await worktree.setup.stop();
      const obstacle = await worktree.obstacle();
      if (obstacle) {
        throw new Error(
          `The thread's worktree cannot be removed, because ${obstacle}. See to that, then delete the thread.`,
        );
      }
    }
  }

  /** Codex has deleted a thread. Nothing would lead to its worktrees any more if this window died before `deleted`. */
  async deleting(key: string): Promise<void> {
    const { records, presence } = this.needs;
    if (!records.value.threads[key]) return;
    await presence.announce();
    await records.update((values) => (placeOf(values, key).deletedBy = presence.id));
  }

  /** The threads that a window was deleting when it died. */
  async halfDeleted(): Promise<string[]> {
    const keys = [];
    for (const [key, { deletedBy }] of Object.entries(this.needs.records.value.threads)) {
      if (deletedBy && !(await isAlive(deletedBy))) keys.push(key);
    }
    return keys;
  }

  /** A thread has been deleted, and its worktrees go with all their work. */
  async deleted(key: string): Promise<void> {
    const { records, worktrees } = this.needs;
    if (!records.value.threads[key]) return;
    const [last, owned] = [worktrees.of(key), this.ownedBy(key)];
    for (const worktree of owned) {
      await worktree.discard().catch((error: unknown) => this.reportStaying(worktree, error));
    }
    await records.update((values) => (values.threads = omit(values.threads, key)));
    if (last && !owned.includes(last)) await this.left(last);
    await this.forgetUnused();
  }

  /** History does not list an empty thread, so nobody could archive it. */
  private async discardAbandoned(): Promise<void> {
    const { records, worktrees, isAbandoned } = this.needs;
    for (const worktree of worktrees.all.filter(
      (each) => each.isPresent && !each.task && this.isIdle(each),
    )) {
      const threads = await Promise.all(records.threadsIn(worktree.name).map(isAbandoned));
      if (threads.length === 0 || threads.includes(false)) continue;
      await worktree
        .discardIfUnused(() => this.isIdle(worktree))
        .catch((error: unknown) => this.logStaying(worktree, error));
    }
  }

  private logStaying({ name }: Worktree, error: unknown): void {
    this.needs.log.info(`The worktree ${name} stays, because ${errorMessage(error)}`);
  }

  private reportStaying({ site }: Worktree, error: unknown): void {
    this.needs.report(`The worktree ${site.top} stays for now, because ${errorMessage(error)}.`);
  }

  /** Drops the record of a worktree that has nothing on disk, once no thread is listed under its directory. */
  private async forgetUnused(): Promise<void> {
    const { records, worktrees } = this.needs;
    const named = new Set(
      Object.values(records.value.threads).flatMap(({ worktree, past }) => [worktree, ...past]),
    );
    const unused = worktrees.all.filter(
      ({ name, record }) => record.state === "planned" && !record.window && !record.move && !named.has(name),
    );
    if (unused.length === 0) return;
    for (const { site } of unused) await site.data.delete();
    const names = unused.map(({ name }) => name);
    await records.update((values) => (values.worktrees = omit(values.worktrees, ...names)));
  }

  private isIdle({ name, setup }: Worktree): boolean {
    return setup.state?.step !== "running" && !this.needs.records.threadsIn(name).some(this.needs.isOpen);
  }

  private isUnneeded({ name }: Worktree): boolean {
    const { records, thread } = this.needs;
    return records
      .threadsIn(name)
      .every((key) => records.value.threads[key]?.archived && !thread(key)?.status.busy);
  }

  /** The worktrees that a thread is or was in, and no other is. */
  private ownedBy(key: string): Worktree[] {
    const { records, worktrees } = this.needs;
    const { worktree, past = [] } = records.value.threads[key] ?? {};
    return worktrees.all.filter(
      ({ name }) => [worktree, ...past].includes(name) && without(records.threadsIn(name), key).length === 0,
    );
  }
}
