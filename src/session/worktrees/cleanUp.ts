import pLimit from "p-limit";
import { errorMessage } from "../../base/errors";
import { without } from "../../base/lists";
import type { Log } from "../../base/log";
import type { Losses, Records, Worktree } from "../../checkout/worktree";
import type { Thread } from "../../threads";

/** Of the worktrees whose threads are all closed, this many stay on disk. */
export const MAX_IDLE_WORKTREES = 10;

interface Needs {
  records: Records;
  worktrees: { readonly all: Worktree[]; of(key: string): Worktree | undefined };
  /** Whether a thread is open or being opened in this window. */
  isOpen: (key: string) => boolean;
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
    const { records, worktrees, log } = this.needs;
    return this.inOrder(async () => {
      await records.refresh();
      const onDisk = worktrees.all.filter(({ isPresent }) => isPresent);
      const idle = onDisk.filter((each) => this.isIdle(each) && !this.isUnneeded(each));
      const surplus = idle.sort((a, b) => b.record.usedAt - a.record.usedAt).slice(MAX_IDLE_WORKTREES);
      for (const worktree of [...onDisk.filter((each) => this.isUnneeded(each)), ...surplus]) {
        if (worktree.task) continue;
        await worktree
          .remove(() => this.isUnneeded(worktree) || this.isIdle(worktree))
          .catch((error: unknown) =>
            log.info(`The worktree ${worktree.name} stays, because ${errorMessage(error)}`),
          );
      }
      await this.forgetUnused();
    });
  }

  /** A thread has been archived or has moved out. The user is told if the worktree should go and cannot. */
  async left(worktree: Worktree): Promise<void> {
    if (!this.isUnneeded(worktree)) return;
    await worktree.setup.stop();
    await worktree
      .remove(() => this.isUnneeded(worktree))
      .catch((error: unknown) =>
        this.needs.report(`The worktree ${worktree.site.top} stays for now, because ${errorMessage(error)}.`),
      );
  }

  /** What deleting a thread would lose of its worktree. Undefined if it has none to itself. */
  async lossesOf(key: string): Promise<Losses | undefined> {
    const [present, past] = [this.ownedBy(key), this.pastOf(key)];
    if (!present && past.length === 0) return undefined;
    const losses = (await present?.losses()) ?? { files: [], fileCount: 0, commits: 0 };
    return {
      ...losses,
      commits: past.reduce((sum, { record }) => sum + (record.losses?.commits ?? 0), losses.commits),
    };
  }

  /** Throws, with the next step, if the thread's worktree could not go with it. Unload the thread first. */
  async requireDeletable(key: string): Promise<void> {
    const worktree = this.ownedBy(key);
    await worktree?.setup.stop();
    const obstacle = await worktree?.obstacle();
    if (obstacle) {
      throw new Error(
        `The thread's worktree cannot be removed, because ${obstacle}. See to that, then delete the thread.`,
      );
    }
  }

  /** A thread has been deleted, and its worktrees go with all their work. */
  async deleted(key: string): Promise<void> {
    const { records, worktrees, report } = this.needs;
    if (!records.value.threads[key]) return;
    const shared = worktrees.of(key);
    const gone = [this.ownedBy(key) ?? [], this.pastOf(key)].flat();
    for (const worktree of gone) {
      // One that the thread has left and that is still on disk was in use, and may have work that nobody was asked about.
      const isAskedAbout = worktree === shared || !worktree.isPresent;
      await (
        isAskedAbout ? worktree.discard() : Promise.reject(new Error("it was in use when the thread left it"))
      ).catch((error: unknown) =>
        report(
          `The worktree ${worktree.site.top} is left for you to remove, because ${errorMessage(error)}.`,
        ),
      );
    }
    await this.forget(gone, key);
    if (shared && !gone.includes(shared)) await this.left(shared);
  }

  /** A plan that came to nothing, as when a move was refused. */
  private async forgetUnused(): Promise<void> {
    const { records, worktrees } = this.needs;
    const isNamed = (name: string) =>
      Object.values(records.value.threads).some(({ worktree, past }) => [worktree, ...past].includes(name));
    const unused = worktrees.all.filter(
      ({ name, record }) => record.state === "planned" && !record.window && !record.move && !isNamed(name),
    );
    if (unused.length > 0) await this.forget(unused);
  }

  private async forget(gone: Worktree[], thread?: string): Promise<void> {
    for (const { record, site } of gone) if (record.state === "planned") await site.data.delete();
    await this.needs.records.update((values) => {
      values.worktrees = omit(
        values.worktrees,
        gone.map(({ name }) => name),
      );
      values.threads = omit(values.threads, thread ? [thread] : []);
    });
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

  private ownedBy(key: string): Worktree | undefined {
    const worktree = this.needs.worktrees.of(key);
    return worktree && this.isOnlyOf(key, worktree) ? worktree : undefined;
  }

  private pastOf(key: string): Worktree[] {
    const { records, worktrees } = this.needs;
    const past = records.value.threads[key]?.past ?? [];
    return worktrees.all.filter((each) => past.includes(each.name) && this.isOnlyOf(key, each));
  }

  private isOnlyOf(key: string, { name }: Worktree): boolean {
    return without(this.needs.records.threadsIn(name), key).length === 0;
  }
}

const omit = <T>(table: Record<string, T>, keys: string[]) =>
  Object.fromEntries(Object.entries(table).filter(([key]) => !keys.includes(key)));
