import type { Clock } from "../../base/clock";
import { type Disposable, Emitter } from "../../base/emitter";
import type { Store } from "../../base/store";
import type { Tasks } from "../../base/tasks";
import type { FolderChanges } from "../../changes";
import type { CodexServer } from "../../server/server";
import { type Thread, type ThreadEvent, titleFrom } from "../../threads";
import type { History } from "../history";
import type { OpenThreads } from "../openThreads";
import type { Worktrees } from "../worktrees/worktrees";
import { changeFacts } from "./changeFacts";
import { KnownThreads } from "./knownThreads";
import { progressOf } from "./progress";
import type { ListRow } from "./rows";

/** A reply changes its thread with every word, and just after Send the processor is Codex's. */
const UPDATE_AFTER_MS = 300;
const ASKED_OF_CODEX = 30;
const UNTITLED = "New thread";

interface Needs {
  threads: Pick<OpenThreads, "all" | "activity" | "onOpen" | "onDelete">;
  changes: Pick<FolderChanges, "overview" | "marks">;
  history: Pick<History, "recent">;
  server: Pick<CodexServer, "status" | "onStatus">;
  worktrees: Pick<Worktrees, "of">;
  store: Store;
  clock: Clock;
  tasks: Tasks;
}

const isActivity = ({ type }: ThreadEvent) => type === "turnStarted" || type === "turnEnded";

/** Undefined for a thread that does not belong in the list, and empty for one that has yet to be read. */
function titleOf({ status }: Thread): string | undefined {
  const cause = status.unavailable?.cause;
  if (cause === "archived" || cause === "gone") return undefined;
  if (status.title || status.started) return status.title;
  const [first] = status.view.outbox;
  const [waiting] = status.waiting;
  if (!first && waiting) return titleFrom(waiting);
  return first ? titleFrom(first.text) || (first.chips[0]?.label ?? "") : status.running ? "" : undefined;
}

/** The rows of a folder's threads, open or not. It never starts Codex, and has a timer only just after a change. */
export class ThreadList {
  private readonly known: KnownThreads;
  /** The threads that have changed since the last update, with the time of their turn's start or end. */
  private readonly touched = new Map<Thread, number | undefined>();
  private readonly didChange: Emitter;
  private watchers = 0;
  private timer: Disposable | undefined;
  private disposed = false;

  constructor(private readonly needs: Needs) {
    const { threads, changes, server, store, clock, tasks } = needs;
    this.known = new KnownThreads(store);
    this.didChange = new Emitter(tasks);
    threads.onOpen((thread) => {
      let wasRunning = false;
      thread.onChange(() => {
        // An update that typing has made due would otherwise fall just after Send.
        if (thread.status.running && !wasRunning) this.cancelTimer();
        wasRunning = thread.status.running;
        this.touch(thread);
      });
      thread.onEvent((event) => isActivity(event) && this.touch(thread, clock.now()));
    });
    threads.onDelete((key) => tasks.add(this.forget(key)));
    changes.overview.onChange(() => this.redraw());
    changes.marks.onChange(() => this.redraw());
    server.onStatus(() => this.askCodex());
  }

  /** In no order. */
  get rows(): ListRow[] {
    const { threads, changes, worktrees } = this.needs;
    const { activity } = threads;
    const open = new Map(threads.all.map((thread) => [thread.key, thread]));
    const factsOf = changeFacts(changes);
    return this.known.all.map(([key, { title, at }]) => {
      const [thread, worktree] = [open.get(key), worktrees.of(key)];
      return {
        ...{ key, at, title: title || UNTITLED },
        activity: activity[key],
        worktree: worktree?.name,
        ...factsOf(key, worktree),
        ...(thread ? progressOf(thread) : { step: undefined, commands: [] }),
      };
    });
  }

  /** Calls `listener` once the rows are read, and whenever they may have changed. */
  watch(listener: () => void): Disposable {
    const listening = this.didChange.event(listener);
    this.watchers++;
    this.needs.tasks.add(this.update());
    this.askCodex();
    return { dispose: () => (this.watchers--, listening.dispose()) };
  }

  /** By key. The log of changes has other keys too, such as those of archived threads. */
  async titles(): Promise<Map<string, string>> {
    await this.read();
    return new Map(this.known.all.map(([key, { title }]) => [key, title || UNTITLED]));
  }

  /** Something that the rows are derived from has changed. */
  redraw(): void {
    if (this.watchers) this.updateSoon();
  }

  /** Takes in the threads that began, changed or went elsewhere, if Codex runs and the list is on screen. */
  askCodex(): void {
    if (this.watchers && this.needs.server.status.state === "ready") this.needs.tasks.add(this.matchCodex());
  }

  async dispose(): Promise<void> {
    this.disposed = true;
    this.didChange.dispose();
    if (this.timer) await this.update().catch(() => undefined);
  }

  private touch(thread: Thread, at = this.touched.get(thread)): void {
    this.touched.set(thread, at);
    this.updateSoon();
  }

  private updateSoon(): void {
    const { clock, tasks } = this.needs;
    if (!this.disposed) this.timer ??= clock.after(UPDATE_AFTER_MS, () => tasks.add(this.update()));
  }

  private cancelTimer(): void {
    this.timer?.dispose();
    this.timer = undefined;
  }

  private async update(): Promise<void> {
    this.cancelTimer();
    await this.read();
    this.didChange.fire();
    await this.known.save();
  }

  /** Brings `rows` up to date with the disk and the open threads. */
  async read(): Promise<void> {
    await this.known.load();
    for (const [thread, activeAt] of this.touched) {
      const [title, old] = [titleOf(thread), this.known.get(thread.key)];
      const at = activeAt ?? old?.at ?? thread.status.updatedAt ?? this.needs.clock.now();
      if (title === undefined) this.known.set(thread.key, undefined);
      else if (title || activeAt) this.known.set(thread.key, { title: title || (old?.title ?? ""), at });
    }
    this.touched.clear();
  }

  private async forget(key: string): Promise<void> {
    await this.read();
    this.known.set(key, undefined);
    await this.update();
  }

  private async matchCodex(): Promise<void> {
    const { history, threads, worktrees, clock } = this.needs;
    await this.read();
    const [before, askedAt] = [new Map(this.known.all), clock.now()];
    const entries = await history.recent("", ASKED_OF_CODEX);
    await this.read();
    const listed = entries.flatMap(({ key, title, updatedAt: at }) => (at ? { key, title, at } : []));
    for (const { key, title, at } of listed) {
      const [then, now] = [before.get(key), this.known.get(key)];
      // What happened here meanwhile is newer than Codex's answer.
      if (then?.title !== now?.title) continue;
      this.known.set(key, { title, at: Math.max(at, now?.at ?? 0) });
    }

    // No entries may mean that Codex could not be asked.
    const since = !listed.length ? askedAt : entries.length < ASKED_OF_CODEX ? 0 : (listed.at(-1)?.at ?? 0);
    const kept = new Set([...entries, ...threads.all].map(({ key }) => key));
    for (const [key, { at }] of this.known.all) {
      const isOurs = kept.has(key) || key in threads.activity || worktrees.of(key);
      if (!isOurs && at > since + 1000 && at < askedAt) this.known.set(key, undefined);
    }
    await this.update();
  }
}
