import { randomUUID } from "node:crypto";
import { type Ending, endingOf } from "../../session/alerts";
import type { Thread, ThreadEvent } from "../../threads";
import { lastTask } from "./lastTask";
import type { Awaiting, Wake, WakeNeeds } from "./wakes";
import { inShort } from "./words";

const ARCHIVED = "It was archived.";
const DISCONNECTED = "The connection to your Codex server was lost.";

/** A message builds on work that is done, so after any other ending it waits for the user to take that work up again. */
const setbacks: Record<Exclude<Ending, "finished">, string> = {
  failed: "Its turn failed.",
  stopped: "It was stopped.",
  cutOff: "It was cut off.",
  checkFailed: "Its check failed.",
  goalHalted: "Its goal is not met.",
};

export const isAtWork = ({ status, goal }: Thread): boolean =>
  !!status.activity || status.hasMoreToDo || goal.current?.status === "active";

function newsOf(other: Thread, { awaits }: Awaiting<"thread">, state: string, text: string): Partial<Wake> {
  const title = inShort(other.status.title || awaits.title);
  return {
    trigger: { kind: "thread", label: `“${title}” ${state}` },
    report: { id: randomUUID(), kind: "conversation", label: `Answer of “${title}”`, text },
  };
}

/** Sends a message when another thread has finished, with that thread's answer. */
export class ThreadWatch {
  private readonly endings = new WeakMap<Thread, Ending>();

  constructor(private readonly needs: WakeNeeds) {}

  async add(message: Pick<Wake, "key" | "text" | "attachments">, other: Thread): Promise<void> {
    const { key, status } = other;
    if (key === message.key) {
      throw new Error("A thread cannot wait for itself. Send the message to queue it.");
    }
    const title = inShort(status.title) || "New thread";
    await this.needs.wakes.add({ ...message, awaits: { kind: "thread", key, title } });
    // It may have ended while the user was choosing it.
    if (isAtWork(other)) return;
    await this.ended(other, this.endings.get(other) ?? "stopped");
  }

  async observe(thread: Thread, event: ThreadEvent): Promise<void> {
    if (event.type === "turnStarted") return this.setBack(thread.key, undefined);
    // A turn that is over by the time that the link is back has no event for its end.
    if (event.type === "turnEnded" && event.status === "disconnected") {
      return this.setBack(thread.key, DISCONNECTED);
    }
    const ending = endingOf(event, thread);
    if (!ending) return;
    this.endings.set(thread, ending);
    await this.ended(thread, ending);
  }

  /** Archiving has no event of its own. */
  async noticeArchived(): Promise<void> {
    for (const { key, status } of this.needs.session.threads.all) {
      if (status.unavailable?.cause === "archived") await this.setBack(key, ARCHIVED);
    }
  }

  /** A thread's work ends with the window that it ran in. */
  async recover(orphans: Set<string>): Promise<void> {
    const { session, wakes } = this.needs;
    for (const { id, awaits } of wakes.awaiting("thread")) {
      const isAtWorkHere = session.threads.all.some((each) => each.key === awaits.key && isAtWork(each));
      if (orphans.has(id) && !awaits.setback && !isAtWorkHere) {
        await this.setBack(awaits.key, setbacks.cutOff);
      }
    }
  }

  async deleted(key: string): Promise<void> {
    for (const { id } of this.waitingFor(key)) {
      await this.needs.wakes.settle(id, { held: "The thread that it waited for was deleted." });
    }
  }

  /** For a message that the user sends before the other thread has finished. */
  newsSoFar(wake: Awaiting<"thread">): Promise<Partial<Wake>> {
    return this.needs.session.threads.use(wake.awaits.key, async (other) =>
      newsOf(other, wake, "had not finished", (await lastTask(other)).answer),
    );
  }

  private waitingFor(key: string): Awaiting<"thread">[] {
    return this.needs.wakes.awaiting("thread").filter(({ awaits }) => awaits.key === key);
  }

  private async ended(other: Thread, ending: Ending): Promise<void> {
    const { wakes, clock } = this.needs;
    if (ending !== "finished") return this.setBack(other.key, setbacks[ending]);
    const waiting = this.waitingFor(other.key);
    if (!waiting.length) return;
    const { answer, status = "done" } = await lastTask(other);
    // A compaction, or a check by hand, does not finish the work that was cut short before it.
    if (status !== "done") return this.setBack(other.key, setbacks[status === "stopped" ? status : "failed"]);
    const settled = waiting.map((wake) =>
      wakes.settle(wake.id, { ...newsOf(other, wake, "finished", answer), dueAt: clock.now() }),
    );
    await Promise.all(settled);
  }

  private async setBack(key: string, setback: string | undefined): Promise<void> {
    const { wakes } = this.needs;
    for (const { id, awaits } of this.waitingFor(key)) {
      if (awaits.setback === setback) continue;
      await wakes.settle(id, { awaits: { ...awaits, setback }, window: wakes.thisWindow });
    }
  }
}
