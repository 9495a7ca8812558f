import type { Reporter } from "../events";
import { hasWork, interrupt, listCommands } from "../loading/loaded";
import type { Loader } from "../loading/loader";
import { type Command, isRunning } from "../state";
import type { Timeline } from "../transcript/timeline";
import type { FollowUps } from "./followUps";
import type { Running } from "./running";

interface Needs {
  loader: Pick<Loader, "loaded">;
  running: Running;
  followUps: Pick<FollowUps, "step">;
  timeline: Pick<Timeline, "transcript">;
  report: Reporter;
}

/** Lists and ends the commands and sub-agents of a thread, which can outlive the turn that started them. */
export class Background {
  constructor(private readonly needs: Needs) {}

  /** Those of a running turn too. */
  listCommands(): Promise<Command[]> {
    return listCommands(this.needs.loader.loaded, this.needs.running.state);
  }

  async requireIdle(): Promise<void> {
    const { loader, running, followUps } = this.needs;
    if (followUps.step) throw new Error("This thread's check is running. Wait for it, or stop it first.");
    if (isRunning(running.state) || (await hasWork(loader.loaded, running.state))) {
      throw new Error("Codex is still working in this thread. Stop the turn and its commands first.");
    }
  }

  /** Each id is a command's item id, or a sub-agent's thread id. */
  async stop(ids: string[]): Promise<void> {
    const { loader, running } = this.needs;
    for (const threadId of running.state.announced.keys()) {
      if (ids.includes(threadId)) await interrupt(loader.loaded, running.state, threadId);
    }
    await this.endCommands(({ itemId, threadId }) => ids.includes(itemId) || ids.includes(threadId));
    await this.refresh();
  }

  async endCommands(applies: (command: Command) => boolean): Promise<void> {
    const connection = this.needs.loader.loaded?.connection;
    for (const { itemId, threadId, processId } of (await this.listCommands()).filter(applies)) {
      this.needs.report.emit({ type: "commandStopping", itemId });
      await connection?.request("thread/backgroundTerminals/terminate", { threadId, processId });
    }
  }

  /** Asks Codex which commands have outlived their turn, and shows the others as over. */
  async refresh(): Promise<void> {
    const { running, timeline } = this.needs;
    const { transcript } = timeline;
    const ofEndedTurns = transcript
      .runningItems()
      .filter(({ turnId }) => !isRunning(running.state) || transcript.hasEnded(turnId));
    const listed = await this.listCommands();
    transcript.setRunning(ofEndedTurns, false);
    transcript.setRunning(
      listed.map(({ itemId }) => ({ id: itemId })),
      true,
    );
    const commands = listed.filter(
      ({ itemId }) => !isRunning(running.state) || ofEndedTurns.some(({ id }) => id === itemId),
    );
    running.apply({ type: "commandsListed", commands });
  }
}
