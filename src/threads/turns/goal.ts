import pLimit from "p-limit";
import type { GoalInfo } from "../../protocol/goal";
import type { Connection } from "../../server/connection";
import { ifRefused } from "../../server/errors";
import type { Thread } from "../thread";
import { warningNote } from "../transcript/asides";

export const RESUME_MESSAGE = "Continue with the goal.";
const ACCESS_CHANGED = "The access has changed, so the goal is paused. Resume goes on with the new access.";

/** A thread's goal. Codex pursues an active one unasked, so it is active only while the user lets it run. */
export class Goal {
  current: GoalInfo | null = null;
  /** It has been active during the latest turn. */
  private pursued = false;
  private readonly inOrder = pLimit(1);

  constructor(private readonly thread: Thread) {}

  get active(): boolean {
    return this.current?.status === "active";
  }

  /** The latest turn worked on it, and no other follows though it is not met. */
  get halted(): boolean {
    return this.pursued && this.unmet && !this.active;
  }

  private get unmet(): boolean {
    return !!this.current && this.current.status !== "complete";
  }

  /**
   * Comes before every resume, which would set an active goal going.
   * `lock` resumes with goals off. It fails if another process has the thread, whose goal is not ours to pause.
   */
  async holdBack(connection: Connection, threadId: string, lock: () => Promise<unknown>): Promise<void> {
    const { goal } = await connection
      .request("thread/goal/get", { threadId })
      .catch(ifRefused({ goal: null }));
    const status =
      goal?.status === "active" && (await connection.request("thread/read", { threadId })).thread.status;
    // A thread that is running has gone on without us, on a server of the user's own.
    if (!status || status.type === "active") {
      this.current = goal ?? null;
      return;
    }
    if (status.type === "notLoaded") await lock();
    this.current = (await connection.request("thread/goal/set", { threadId, status: "paused" })).goal;
    await connection.request("thread/unsubscribe", { threadId });
  }

  /** A turn that is running goes on. */
  pause(): Promise<void> {
    return this.inOrder(async () => {
      if (this.active) await this.set("paused");
    });
  }

  /**
   * Goes by a message, since a turn that Codex starts by itself gets no fresh context, access or checkpoint.
   * The goal becomes active when that message arrives: see `heard`.
   */
  async resume(): Promise<void> {
    const { profile, courier } = this.thread;
    if (profile === "lean") throw new Error("A thread with the lean prompt cannot pursue a goal.");
    if (await this.inOrder(() => Promise.resolve(this.active))) return;
    const earlier = courier.outbox.messages.find(({ text }) => text === RESUME_MESSAGE);
    if (!earlier) await courier.send(RESUME_MESSAGE, [], false);
    else if (earlier.state === "held") await courier.sendNow(earlier.id);
  }

  /** A running turn has taken up a message from the outbox. */
  async heard(text: string | undefined): Promise<void> {
    const { turns, profile } = this.thread;
    if (text !== RESUME_MESSAGE || !turns.steerable || profile === "lean") return;
    await this.inOrder(async () => {
      if (this.unmet) await this.set("active");
    });
  }

  async updated(goal: GoalInfo): Promise<void> {
    this.current = goal;
    await this.pauseIfAccessChanged();
  }

  async turnStarted(): Promise<void> {
    this.pursued = false;
    if (await this.pauseIfAccessChanged()) await this.thread.turns.stop();
  }

  async clear(): Promise<void> {
    const { id: threadId, session } = this.thread;
    if (!threadId) return;
    await (await session.server.connect()).connection.request("thread/goal/clear", { threadId });
    this.current = null;
    this.thread.changed();
  }

  /** Codex gives a goal's turns the access that the thread last had, whatever has been ruled out since. */
  private async pauseIfAccessChanged(): Promise<boolean> {
    if (!this.active) return false;
    this.pursued = true;
    if (!(await this.thread.loader.accessIsOutdated())) return false;
    await this.inOrder(async () => {
      if (!this.active) return;
      await this.set("paused");
      this.thread.timeline.note(warningNote(ACCESS_CHANGED));
    });
    return true;
  }

  private async set(status: "active" | "paused"): Promise<void> {
    const loaded = this.thread.loader.current;
    if (!loaded) return;
    const params = { threadId: loaded.threadId, status, origin: "user" } as const;
    this.current = (await loaded.link.connection.request("thread/goal/set", params)).goal;
    this.thread.changed();
  }
}
