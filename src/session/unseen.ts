import type { Clock } from "../base/clock";
import { type Disposable, Emitter } from "../base/emitter";
import type { Tasks } from "../base/tasks";
import { isAlive, type Presence } from "../changes";
import type { Activity } from "../messages/view";
import type { Thread } from "../threads";
import { type Alert, alertFor } from "./alerts";
import type { FolderRecord } from "./folderRecord";

/** Just after Send the disk is Codex's, and a turn that is over by then costs no write. */
const NOTE_RUNNING_AFTER_MS = 1000;

interface Needs {
  open: () => Thread[];
  record: FolderRecord;
  presence: Presence;
  clock: Clock;
  tasks: Tasks;
}

/** Between two of a goal's turns, the work is not over. */
const workIn = ({ status, goal }: Thread) =>
  status.activity ?? (goal.current?.status === "active" ? "running" : undefined);

/**
 * Keeps track of the work that the user has yet to see, for every window on the folder.
 * Work in progress is stored too, since a window that is killed cannot say what it has left undone.
 */
export class Unseen {
  private isFocused = true;
  private closed = false;
  /** The timers that will store that a thread is running, by its key. */
  private readonly timers = new Map<string, Disposable>();
  private readonly withheld = new Set<string>();
  private readonly alerted;
  readonly onAlert;

  constructor(private readonly needs: Needs) {
    this.alerted = new Emitter<Alert>(needs.tasks);
    this.onAlert = this.alerted.event;
  }

  /** Whether the window has the focus. Without it, even a thread on screen counts as unseen. */
  get focused(): boolean {
    return this.isFocused;
  }

  get activity(): Record<string, Activity> {
    const { open, record, presence } = this.needs;
    const { unread, unfinished, working } = record.value;
    const activity: Record<string, Activity> = {};
    for (const key of unread) activity[key] = unfinished.includes(key) ? "unfinished" : "unread";
    for (const [key, { window, waiting }] of Object.entries(working)) {
      if (waiting && window !== presence.id) activity[key] = "waiting";
    }
    for (const { key, status } of open()) if (status.activity) activity[key] = status.activity;
    return activity;
  }

  setFocused(focused: boolean): void {
    if (focused === this.isFocused) return;
    this.isFocused = focused;
    if (!focused) return;
    this.readWhatIsShown();
    this.needs.tasks.add(this.refresh());
  }

  follow(thread: Thread): void {
    let last: ReturnType<typeof workIn>;
    thread.onEvent((event) => {
      const about = alertFor(event, thread);
      if (about && !(about === "finished" && this.withheld.has(thread.key))) this.raise(thread, about);
    });
    thread.onChange(() => {
      if (this.closed) return;
      if (this.isSeen(thread)) this.markRead(thread.key);
      const work = workIn(thread);
      if (work === last) return;
      last = work;
      this.noteWork(thread.key, work);
      // A worktree's setup waits for the user without a request.
      if (work === "waiting" && !thread.status.requests.length) this.raise(thread, "request");
    });
  }

  /** Tells the user of a thread, unless they are looking at it. */
  raise(thread: Thread, about: Alert["about"]): void {
    const { record, tasks } = this.needs;
    if (this.closed || (this.isFocused && thread.status.shown)) return;
    if (about !== "request") tasks.add(record.markUnread(thread.key, about === "finished"));
    this.alerted.fire({ thread, about });
  }

  /** Keeps back the alert that a thread has finished, for a caller that has yet to learn whether that is news. */
  withholdFinished(key: string): Disposable {
    this.withheld.add(key);
    return { dispose: () => this.withheld.delete(key) };
  }

  markRead(key: string): void {
    const { record, tasks } = this.needs;
    if (record.value.unread.includes(key)) tasks.add(record.markRead(key));
  }

  /** Takes in what other windows have stored, and what those that died have left undone. */
  async refresh(): Promise<void> {
    const { record, presence } = this.needs;
    await record.refresh();
    for (const [key, { window }] of Object.entries(record.value.working)) {
      if (window !== presence.id && !(await isAlive(window))) await record.markAbandoned(key, window);
    }
    this.readWhatIsShown();
  }

  /** The window is closing. What that cuts off has not been seen, even in a thread that is on screen. */
  close(): void {
    const { open, record, tasks } = this.needs;
    this.closed = true;
    for (const thread of open().filter(workIn)) {
      tasks.add(record.markUnread(thread.key, false));
      this.noteWork(thread.key, undefined);
    }
  }

  /** A thread that another window has is shown as it was when it was opened here. */
  private isSeen({ status }: Thread): boolean {
    return this.isFocused && !this.closed && status.shown && status.unavailable?.cause !== "elsewhere";
  }

  private readWhatIsShown(): void {
    for (const thread of this.needs.open()) if (this.isSeen(thread)) this.markRead(thread.key);
  }

  private noteWork(key: string, work: ReturnType<typeof workIn>): void {
    const { record, presence, clock, tasks } = this.needs;
    const note = () => {
      tasks.add(presence.announce());
      tasks.add(record.markWorking(key, { window: presence.id, waiting: work === "waiting" }));
    };
    this.timers.get(key)?.dispose();
    this.timers.delete(key);
    const isNoted = record.value.working[key]?.window === presence.id;
    if (!work) tasks.run(() => isNoted && record.markIdle(key));
    else if (isNoted || work === "waiting") note();
    else this.timers.set(key, clock.after(NOTE_RUNNING_AFTER_MS, note));
  }
}
