import { randomUUID } from "node:crypto";
import { Emitter } from "vscode-jsonrpc/node";
import { including, without } from "../base/lists";
import type { Activity } from "../messages/view";
import { readDraft } from "../threads/composer/draft";
import { readOutbox } from "../threads/composer/outbox";
import { isOwnKey, OWN_KEY } from "../threads/records";
import { Thread } from "../threads/thread";
import type { Session } from "./session";

/** Out of sight and idle, this many stay loaded for a quick way back. */
const MAX_IDLE_THREADS = 3;

export const newThreadKey = () => OWN_KEY + randomUUID();

/** What of a thread shows beyond its own panel: in badges, editors and the commands that are enabled. */
function outline({ activity, requests, record, unavailable, turns, changes }: Thread): string {
  const cards = requests.cards.map(({ id }) => id);
  return [
    activity,
    !!turns.view,
    cards,
    record.value.started,
    unavailable?.cause,
    turns.leftRunning.length,
    changes.summary()?.state,
  ].join();
}

type Ending = "finished" | "failed" | "cutOff" | "goalHalted";

export interface Call {
  thread: Thread;
  about: "request" | Ending;
}

/** The threads of a folder that are in memory. One leaves when nobody has needed it for a while. */
export class OpenThreads {
  private readonly open = new Map<string, Thread>();
  private readonly opening = new Map<string, Promise<Thread>>();
  private readonly closing = new Map<string, Promise<void>>();
  private readonly uses = new Map<string, number>();
  /** The threads that wait to be closed, longest idle first. */
  private readonly idle = new Map<Thread, NodeJS.Timeout>();
  private serverTimer: NodeJS.Timeout | undefined;
  private readonly called = new Emitter<Call>();
  /** A thread that is out of sight wants the user. */
  readonly onCall = this.called.event;

  constructor(private readonly session: Session) {}

  get all(): Thread[] {
    return [...this.open.values()];
  }

  get activity(): Record<string, Activity> {
    const activity: Record<string, Activity> = {};
    const { unread, unfinished } = this.session.record.value;
    for (const key of unread) activity[key] = unfinished.includes(key) ? "unfinished" : "unread";
    for (const thread of this.open.values()) if (thread.activity) activity[thread.key] = thread.activity;
    return activity;
  }

  /** The thread with this Codex id, or the one whose sub-agent it is. */
  owning(threadId: string): Thread | undefined {
    for (const thread of this.open.values()) {
      if (thread.id === threadId || thread.agents.has(threadId)) return thread;
    }
    return undefined;
  }

  /** The thread stays open while `work` runs. With the thread already open, `work` starts at once. */
  async use<T>(key: string, work: (thread: Thread) => Promise<T> | T): Promise<T> {
    this.uses.set(key, (this.uses.get(key) ?? 0) + 1);
    try {
      const ready = !this.opening.has(key) && this.open.get(key);
      return await work(ready || (await this.load(key)));
    } finally {
      const left = (this.uses.get(key) ?? 1) - 1;
      if (left) this.uses.set(key, left);
      else this.uses.delete(key);
      const thread = this.open.get(key);
      if (thread) this.review(thread);
    }
  }

  ended(thread: Thread, about: Ending): void {
    const { key, watchers, courier } = thread;
    const finished = about === "finished";
    if (watchers || (finished && courier.outbox.messages.some(({ state }) => state === "queued"))) return;
    const marked = this.session.remember(({ unread, unfinished }) => ({
      unread: including(unread, key),
      unfinished: (finished ? without : including)(unfinished, key),
    }));
    this.session.inBackground(marked);
    this.called.fire({ thread, about });
  }

  asked(thread: Thread): void {
    if (!thread.watchers) this.called.fire({ thread, about: "request" });
  }

  markRead(key: string): void {
    if (!this.session.record.value.unread.includes(key)) return;
    const marked = this.session.remember(({ unread, unfinished }) => ({
      unread: without(unread, key),
      unfinished: without(unfinished, key),
    }));
    this.session.inBackground(marked);
  }

  /** Unloads a thread, which frees it for other windows and the CLI. */
  close(thread: Thread): Promise<void> {
    const { key } = thread;
    if (this.open.get(key) !== thread) return Promise.resolve();
    this.open.delete(key);
    this.keep(thread);
    const closed = this.unload(thread).finally(() => this.closing.delete(key));
    this.closing.set(
      key,
      closed.catch(() => undefined),
    );
    this.watchServer();
    return closed;
  }

  async dispose(): Promise<void> {
    await Promise.allSettled([...this.opening.values(), ...this.closing.values()]);
    const threads = this.all;
    this.open.clear();
    for (const thread of threads) this.keep(thread);
    clearTimeout(this.serverTimer);
    await Promise.all(threads.map((thread) => thread.dispose()));
  }

  /** Stops the server once no thread has been open for a while. */
  watchServer(): void {
    clearTimeout(this.serverTimer);
    if (this.open.size) return;
    const { server, host } = this.session;
    this.serverTimer = setTimeout(() => this.session.inBackground(server.stop()), host.idleMs.server).unref();
  }

  private load(key: string): Promise<Thread> {
    const opening = this.opening.get(key) ?? this.create(key).finally(() => this.opening.delete(key));
    this.opening.set(key, opening);
    return opening;
  }

  private async create(key: string): Promise<Thread> {
    await this.closing.get(key);
    const record = await this.session.store.threadRecord(key);
    if (!record.value.threadId && !isOwnKey(key)) {
      await record.update(() => ({ threadId: key, started: true }));
    }
    const thread = new Thread(this.session, key, record);
    await Promise.all([thread.draft.load(), thread.courier.outbox.load()]);

    let last = "";
    thread.onChange(() => {
      this.review(thread);
      const now = outline(thread);
      if (now !== last) this.session.changed();
      last = now;
    });
    this.open.set(key, thread);
    this.watchServer();
    return thread;
  }

  private review(thread: Thread): void {
    if (thread.watchers) this.markRead(thread.key);
    const sending = thread.courier.outbox.messages.some(({ state }) => state !== "held");
    const inUse = thread.watchers || this.uses.has(thread.key) || thread.turns.busy || thread.activity;
    // Closing would drop text of which there is no other copy.
    if (inUse || sending || thread.unstored) return this.keep(thread);
    if (this.idle.has(thread) || this.open.get(thread.key) !== thread) return;
    const close = (idle: Thread) => this.session.inBackground(this.close(idle));
    this.idle.set(thread, setTimeout(close, this.session.host.idleMs.thread, thread).unref());
    const [longestIdle] = this.idle.keys();
    if (longestIdle && this.idle.size > MAX_IDLE_THREADS) close(longestIdle);
  }

  private keep(thread: Thread): void {
    clearTimeout(this.idle.get(thread));
    this.idle.delete(thread);
  }

  private async unload(thread: Thread): Promise<void> {
    await thread.dispose();
    await thread.courier.exclusively(async () => {
      const connection = thread.loader.current?.link.connection;
      for (const threadId of thread.agents.keys()) {
        await connection?.request("thread/unsubscribe", { threadId });
      }
      await thread.loader.unload();
    });

    // Asked of the disk, since another window may be using the same new thread.
    const { store, record, key } = thread;
    if ((await record.stored()).threadId) return;
    const [draft, outbox] = await Promise.all([readDraft(store), readOutbox(store)]);
    if (!draft.ids.length && !outbox.length) await this.session.listAsDraft(key, false);
  }
}
