import { Serial } from "../base/serial";
import type { GoalInfo } from "../protocol/goal";
import type { Connection } from "../server/connection";
import { ifRefused } from "../server/errors";
import type { Thread } from "./thread";

export const RESUME_MESSAGE = "Continue with the goal.";

/** A thread's goal. Codex pursues an active one unasked, so it is active only while the user lets it run. */
export class Goal {
  current: GoalInfo | null = null;
  private readonly serial = new Serial();

  constructor(private readonly thread: Thread) {}

  get active(): boolean {
    return this.current?.status === "active";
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
    return this.serial.run(async () => {
      if (this.active) await this.set("paused");
    });
  }

  /** Begins with a message, since a turn that Codex starts by itself gets no fresh context and no checkpoint. */
  async resume(): Promise<void> {
    const { profile, turns, courier } = this.thread;
    if (profile === "lean") throw new Error("A thread with the lean prompt cannot pursue a goal.");
    if (turns.view && !turns.steerable) return;
    const stopped = turns.stopSignal;
    if (!turns.running) await courier.send(RESUME_MESSAGE, [], false);
    await this.serial.run(async () => {
      const held = courier.outbox.messages.some(
        ({ text, state }) => text === RESUME_MESSAGE && state === "held",
      );
      if (this.current && !held && !stopped.aborted) await this.set("active");
    });
  }

  async clear(): Promise<void> {
    const { id: threadId, session } = this.thread;
    if (!threadId) return;
    await (await session.server.connect()).connection.request("thread/goal/clear", { threadId });
    this.current = null;
    this.thread.changed();
  }

  private async set(status: "active" | "paused"): Promise<void> {
    const loaded = this.thread.loader.current;
    if (!loaded) return;
    const params = { threadId: loaded.threadId, status, origin: "user" } as const;
    this.current = (await loaded.link.connection.request("thread/goal/set", params)).goal;
    this.thread.changed();
  }
}
