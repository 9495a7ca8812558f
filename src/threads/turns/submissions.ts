import type { Submission, ThreadEvent, TurnEnding, TurnOutcome } from "../events";

interface Open {
  /** Kept as the object, since an edit can give the message a new id. */
  message: { id: string };
  /** Set once the message is delivered. */
  turnId?: string;
  start(turnId: string | undefined): void;
  finish(outcome: TurnOutcome): void;
}

/** Follows a thread's events to tell each submitter how its message went. */
export class Submissions {
  private readonly open = new Set<Open>();
  private lastEnding: TurnEnding | undefined;

  /** `cancel` is called only while the outcome is still open. */
  track(message: { id: string }, cancel: () => Promise<void>): Submission {
    const entry: Open = { message, start: () => undefined, finish: () => undefined };
    this.open.add(entry);
    return {
      started: new Promise((resolve) => (entry.start = resolve)),
      finished: new Promise((resolve) => (entry.finish = resolve)),
      cancel: async () => {
        if (this.open.has(entry)) await cancel();
      },
    };
  }

  observe(event: ThreadEvent): void {
    if (event.type === "turnEnded") {
      this.lastEnding = { status: event.status, turnId: event.turnId };
      for (const entry of this.open) if (entry.turnId) this.close(entry, this.lastEnding);
    }
    const entry =
      "messageId" in event && [...this.open].find(({ message }) => message.id === event.messageId);
    if (!entry) return;
    if (event.type === "messageHeld") this.close(entry, { status: "held", reason: event.reason });
    if (event.type === "messageDiscarded") this.close(entry, { status: "discarded" });
    if (event.type === "messageDelivered") {
      entry.turnId = event.turnId;
      entry.start(event.turnId);
      // A message whose echo was missed is found in the stored thread only after its turn.
      if (this.lastEnding?.turnId === event.turnId && this.lastEnding.status !== "disconnected") {
        this.close(entry, this.lastEnding);
      }
    }
  }

  /** The thread is closing, and will not hear how these turns end. */
  abandon(): void {
    for (const entry of this.open) {
      if (entry.turnId) this.close(entry, { status: "disconnected", turnId: entry.turnId });
    }
  }

  private close(entry: Open, outcome: TurnOutcome): void {
    this.open.delete(entry);
    entry.start(undefined);
    entry.finish(outcome);
  }
}
