import type { Clock } from "../base/clock";
import { type Disposable, Emitter } from "../base/emitter";
import type { Tasks } from "../base/tasks";
import type { FolderChanges } from "../changes";
import type { Activity, SideCard } from "../messages/view";
import type { CodexServer } from "../server/server";
import type { Thread, ThreadStore } from "../threads";
import type { FolderRecord } from "./folderRecord";
import { Unseen } from "./unseen";
import type { CleanUp } from "./worktrees/cleanUp";

/** How long a thread, and then the server, stays loaded while nobody needs it. */
export const IDLE_MS = { thread: 20_000, server: 5 * 60_000 };
/** Out of sight and idle, this many stay loaded for a quick way back. */
const MAX_IDLE_THREADS = 3;

interface Needs {
  open: (key: string) => Promise<Thread>;
  server: Pick<CodexServer, "stop">;
  record: FolderRecord;
  store: ThreadStore;
  worktrees: Pick<CleanUp, "run" | "requireDeletable" | "deleting" | "deleted">;
  changes: Pick<FolderChanges, "forget" | "presence">;
  clock: Clock;
  tasks: Tasks;
  changed: () => void;
}

/** A key over what shows outside the thread's own panel, in badges, editors and enabled commands. Those redraw when it changes. */
function summaryKey({ status, changes }: Thread): string {
  const { activity, turn, requests, started, unavailable, background } = status;
  const cards = requests.map(({ id }) => id);
  return [
    activity,
    !!turn,
    cards,
    started,
    unavailable?.cause,
    background.length,
    changes.summary()?.state,
    changes.summary()?.unsureCount,
  ].join();
}

/** The threads of a folder that are in memory. One is closed when nobody has needed it for a while. */
export class OpenThreads {
  private readonly open = new Map<string, Thread>();
  private readonly opening = new Map<string, Promise<Thread>>();
  private readonly closing = new Map<string, Promise<unknown>>();
  private readonly uses = new Map<string, number>();
  /** The timers of the threads that wait to be closed, longest idle first. */
  private readonly idle = new Map<Thread, Disposable>();
  /** The side cards of closed threads. Keeping a thread open for its card would keep the CLI out of it. */
  private readonly sideCards = new Map<string, SideCard>();
  private serverTimer: Disposable | undefined;
  readonly unseen: Unseen;
  readonly onAlert;
  private readonly opened;
  readonly onOpen;
  private readonly deleted;
  /** Fires with the thread's key. */
  readonly onDelete;

  constructor(private readonly needs: Needs) {
    this.unseen = new Unseen({ ...needs, open: () => this.all, presence: needs.changes.presence });
    this.onAlert = this.unseen.onAlert;
    this.opened = new Emitter<Thread>(needs.tasks);
    this.onOpen = this.opened.event;
    this.deleted = new Emitter<string>(needs.tasks);
    this.onDelete = this.deleted.event;
  }

  get all(): Thread[] {
    return [...this.open.values()];
  }

  get activity(): Record<string, Activity> {
    return this.unseen.activity;
  }

  /** Undefined unless the thread is open. Nothing keeps it so, as `use` does. */
  find(key: string): Thread | undefined {
    return this.open.get(key);
  }

  isOpen(key: string): boolean {
    return this.open.has(key) || this.opening.has(key);
  }

  /** The thread stays open while `work` runs. With the thread already open, `work` starts at once. */
  async use<T>(key: string, work: (thread: Thread) => Promise<T> | T): Promise<T> {
    this.uses.set(key, (this.uses.get(key) ?? 0) + 1);
    try {
      const ready = !this.opening.has(key) && this.open.get(key);
      // It may have been waiting to be closed.
      if (ready) this.cancelClosing(ready);
      return await work(ready || (await this.load(key)));
    } finally {
      const left = (this.uses.get(key) ?? 1) - 1;
      if (left) this.uses.set(key, left);
      else this.uses.delete(key);
      const thread = this.open.get(key);
      if (thread) this.closeWhenIdle(thread);
    }
  }

  /** Unloads a thread, which frees it for other windows and the CLI. */
  async close(thread: Thread): Promise<void> {
    if (this.open.get(thread.key) !== thread) return;
    await this.whileClosed(thread, () => Promise.resolve());
    if (thread.checkout.worktree) this.needs.tasks.add(this.needs.worktrees.run());
  }

  /** Closes a thread, and keeps it from being opened again until `work` is over. A panel that shows it then does so. */
  whileClosed<T>(thread: Thread, work: () => Promise<T>): Promise<T> {
    const { key } = thread;
    if (this.open.get(key) !== thread) {
      throw new Error("This thread has just been closed or moved. Try again.");
    }
    this.open.delete(key);
    this.cancelClosing(thread);
    if (thread.side.card && !thread.side.answering) this.sideCards.set(key, thread.side.card);
    const closed = thread
      .close()
      .then(work)
      .finally(() => this.closing.delete(key));
    this.closing.set(
      key,
      closed.catch(() => undefined),
    );
    this.stopServerWhenIdle();
    if (thread.status.shown) this.needs.changed();
    return closed;
  }

  async archive(thread: Thread): Promise<void> {
    await thread.archive();
    this.unseen.markRead(thread.key);
  }

  /** Deletes Codex's thread and all that we keep for it. `leave` moves panels off it, once Codex has agreed. */
  async delete(thread: Thread, leave?: () => Promise<void>): Promise<void> {
    const { worktrees } = this.needs;
    if (thread.checkout.worktree) await thread.unload();
    await worktrees.requireDeletable(thread.key);
    await thread.deleteInCodex();
    await worktrees.deleting(thread.key);
    await leave?.();
    await this.whileClosed(thread, () => this.erase(thread.key));
  }

  /** Removes all that we keep for a closed thread that Codex has deleted. */
  async erase(key: string): Promise<void> {
    const { store, record, changes, worktrees } = this.needs;
    this.sideCards.delete(key);
    this.unseen.markRead(key);
    this.deleted.fire(key);
    await Promise.all([store.thread(key).delete(), changes.forget(key), record.listAsDraft(key, false)]);
    // Its record there goes last, since that is what has the next window finish this.
    await worktrees.deleted(key);
  }

  stopServerWhenIdle(): void {
    const { server, clock, tasks } = this.needs;
    this.serverTimer?.dispose();
    if (!this.open.size) this.serverTimer = clock.after(IDLE_MS.server, () => tasks.add(server.stop()));
  }

  async dispose(): Promise<void> {
    await Promise.allSettled([...this.opening.values(), ...this.closing.values()]);
    const threads = this.all;
    this.open.clear();
    for (const thread of threads) this.cancelClosing(thread);
    this.serverTimer?.dispose();
    await Promise.all(threads.map((thread) => thread.dispose()));
  }

  private load(key: string): Promise<Thread> {
    const opening = this.opening.get(key) ?? this.create(key).finally(() => this.opening.delete(key));
    this.opening.set(key, opening);
    return opening;
  }

  private async create(key: string): Promise<Thread> {
    await this.closing.get(key);
    const thread = await this.needs.open(key);
    thread.side.card = this.sideCards.get(key);
    this.sideCards.delete(key);
    let last = "";
    this.unseen.follow(thread);
    thread.onChange(() => {
      this.closeWhenIdle(thread);
      const now = summaryKey(thread);
      if (now !== last) this.needs.changed();
      last = now;
    });
    this.open.set(key, thread);
    this.opened.fire(thread);
    this.stopServerWhenIdle();
    return thread;
  }

  private closeWhenIdle(thread: Thread): void {
    const { key, status, side } = thread;
    const inUse = status.shown || this.uses.has(key) || status.busy || status.activity || side.answering;
    // Closing a thread with unstored text would drop its only copy.
    if (inUse || status.hasPendingMessages || status.unstored) return this.cancelClosing(thread);
    if (this.idle.has(thread) || this.open.get(key) !== thread) return;
    const { clock, tasks } = this.needs;
    this.idle.set(
      thread,
      clock.after(IDLE_MS.thread, () => tasks.add(this.close(thread))),
    );
    const [longestIdle] = this.idle.keys();
    if (longestIdle && this.idle.size > MAX_IDLE_THREADS) tasks.add(this.close(longestIdle));
  }

  private cancelClosing(thread: Thread): void {
    this.idle.get(thread)?.dispose();
    this.idle.delete(thread);
  }
}
