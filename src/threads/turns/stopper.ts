import { interrupt } from "../loading/loaded";
import type { Loader } from "../loading/loader";
import type { Lock, ThreadServices } from "../services";
import { isRunning } from "../state";
import type { Background } from "./background";
import type { FollowUps } from "./followUps";
import type { Goal } from "./goal";
import type { Running } from "./running";
import type { Sender } from "./sender";

interface Needs extends Pick<ThreadServices, "clock"> {
  loader: Pick<Loader, "loaded">;
  running: Running;
  sender: Pick<Sender, "holdUnsent" | "aboutToSend">;
  goal: Pick<Goal, "pause">;
  followUps: Pick<FollowUps, "begin" | "stop">;
  background: Pick<Background, "endCommands">;
  lock: Lock;
}

/** Carries out Stop. Codex's own interrupt leaves the goal active, and sub-agents and commands running. */
export class Stopper {
  constructor(private readonly needs: Needs) {}

  async stop(): Promise<void> {
    const { sender, running, goal, followUps, clock } = this.needs;
    const markStopped = () => running.apply({ type: "stopped", at: clock.now() });
    const isBeforeTurn = !running.state.turn && (isRunning(running.state) || sender.aboutToSend);
    followUps.stop();
    sender.holdUnsent();
    markStopped();
    // With no turn left to end, nothing else would say that the work is over.
    if (isBeforeTurn && !isRunning(running.state)) followUps.begin().end("stopped");
    await goal.pause().finally(async () => {
      // Until it was paused, the goal could begin another turn.
      if (running.state.turn) markStopped();
      if (!isRunning(running.state)) return;
      await Promise.all([...running.state.announced.keys()].map((threadId) => this.interrupt(threadId)));
    });
  }

  /** A turn that was requested just before Stop can be interrupted only once Codex announces it. */
  async turnAnnounced(threadId: string): Promise<void> {
    if (this.needs.running.state.stoppedAt !== undefined) await this.interrupt(threadId);
  }

  /** Ends the commands of a turn that has just been stopped, and leaves those of earlier turns. */
  endNewCommands(): Promise<void> {
    const { running, background, lock } = this.needs;
    const earlier = new Set(running.state.commands.map(({ itemId }) => itemId));
    // Under the lock, so that the next turn's commands cannot be taken for this one's.
    return lock(() => background.endCommands(({ itemId }) => !earlier.has(itemId)));
  }

  private interrupt(threadId: string): Promise<void> {
    return interrupt(this.needs.loader.loaded, this.needs.running.state, threadId);
  }
}
