import type { ThreadChanges } from "../../changes";
import type { TurnStats } from "../../messages/rows";
import type { Notification } from "../../protocol/notifications";
import type { Origin } from "../events";
import { isRunning } from "../state";
import type { Timeline } from "../transcript/timeline";
import { TurnMeter } from "./meter";
import type { Running } from "./running";

export const STOPPED_UNSENT = "You stopped before this was sent.";

interface Needs {
  running: Running;
  timeline: Pick<Timeline, "clearRemarks">;
  changes: Pick<ThreadChanges, "makeWay" | "resync">;
}

/** One attempt to start a turn: prepare under `signal`, call `request`, and `end` it whatever happens. */
export interface TurnAttempt {
  signal: AbortSignal;
  /** `send` asks Codex for the turn, and returns its id if the reply has one. */
  request(send: () => Promise<string>): Promise<void>;
  end(): void;
}

/** Tracks a turn that we start, from preparation to reply: it updates the run state and measures the turn. */
export class TurnStarter {
  private preparation = new AbortController();
  private meter: TurnMeter | undefined;

  constructor(private readonly needs: Needs) {}

  /** Aborted by the next `abort`. */
  get signal(): AbortSignal {
    return this.preparation.signal;
  }

  /** Call it under the thread's lock. `askedAt` is the time that the turn's figures count from. */
  begin(origin: Origin, askedAt: number): TurnAttempt {
    const { running, timeline, changes } = this.needs;
    const { signal } = this;
    let accepted = false;
    changes.makeWay();
    timeline.clearRemarks();
    running.apply({ type: "preparing", origin });
    return {
      signal,
      request: async (send) => {
        signal.throwIfAborted();
        this.meter = new TurnMeter(askedAt, performance.now());
        running.apply({ type: "requested", origin });
        running.apply({ type: "accepted", turnId: await send() });
        accepted = true;
      },
      end: () => {
        running.apply({ type: "attemptEnded" });
        if (accepted || isRunning(running.state)) return;
        this.meter = undefined;
        void changes.resync();
      },
    };
  }

  /** Ends whatever is being prepared, so that it does not reach Codex. */
  abort(): void {
    this.preparation.abort(new Error(STOPPED_UNSENT));
    this.preparation = new AbortController();
  }

  observe(notification: Notification): void {
    this.meter?.observe(notification, performance.now());
  }

  /** The time until a request is answered does not count as the model's. */
  waitingForUser(): void {
    this.meter?.paused(performance.now());
  }

  /** Undefined for a turn that we did not start, since its figures count from Send. */
  takeStats(): TurnStats | undefined {
    const stats = this.meter?.read();
    this.meter = undefined;
    return stats;
  }
}
