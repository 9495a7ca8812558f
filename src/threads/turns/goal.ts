import pLimit from "p-limit";
import type { Cached } from "../../base/cached";
import { errorMessage } from "../../base/errors";
import type { GoalTerms, GoalView } from "../../messages/goal";
import type { GoalChange, GoalInfo } from "../../protocol/goal";
import type { ThreadEvent } from "../events";
import type { Identity } from "../identity";
import type { Loader } from "../loading/loader";
import type { ThreadServices } from "../services";
import type { ThreadSettings } from "../settings";
import { hasActiveGoal, hasUnmetGoal, isSteerable } from "../state";
import type { ThreadRecord } from "../store";
import { warningNote } from "../transcript/asides";
import type { Timeline } from "../transcript/timeline";
import type { Running } from "./running";

/** A goal is resumed by a message, since a turn that Codex starts by itself begins with no fresh context or access. */
export const RESUME_MESSAGE = "Continue with the goal.";
const ACCESS_CHANGED = "The access has changed, so the goal is paused. Resume goes on with the new access.";
const STARTED_BY_GOAL = "Continuing with the goal";

interface Needs extends Pick<ThreadServices, "server" | "clock" | "tasks"> {
  record: Cached<ThreadRecord>;
  identity: Identity;
  settings: Pick<ThreadSettings, "hasGoals" | "profile" | "plan">;
  loader: Pick<Loader, "loaded" | "accessIsOutdated">;
  running: Running;
  timeline: Pick<Timeline, "note" | "save">;
}

/** Codex calls a goal limited until it is active again, even once its budget has been raised. */
function statusOf({ status, tokenBudget, tokensUsed }: GoalInfo): string {
  if (status !== "budgetLimited" && status !== "paused") return status;
  return tokensUsed >= (tokenBudget ?? Infinity) ? "budgetLimited" : "paused";
}

/** Keeps a thread's goal in Codex. Codex pursues an active one unasked, so it is active only while the user lets it. */
export class Goal {
  private readonly inOrder = pLimit(1);

  constructor(private readonly needs: Needs) {}

  get view(): GoalView | null {
    const { running, record } = this.needs;
    const { goal } = running.state;
    if (!goal) return null;
    const { objective, tokenBudget, tokensUsed } = goal;
    const status = statusOf(goal);
    return {
      objective,
      tokenBudget,
      tokensUsed,
      status,
      reason: status === "paused" ? record.value.goalPausedFor : undefined,
      timeUsedMs: goal.timeUsedSeconds * 1000,
      countedAt: status === "active" ? goal.updatedAt * 1000 : undefined,
    };
  }

  /** Why Codex would leave a goal of this thread active, and never start a turn for it. */
  get obstacle(): string | undefined {
    const { profile, plan, hasGoals } = this.needs.settings;
    if (profile === "lean") {
      return "The lean prompt leaves out the tools that a goal needs. Set it in a new thread with the standard prompt.";
    }
    if (!hasGoals) return "Goals are off in your Codex config. Remove “goals = false” from its [features].";
    return plan ? "Codex does not pursue a goal in plan mode. Leave that mode first." : undefined;
  }

  /** A turn that is running goes on. Resolves with whether the goal was active. */
  pause(reason?: string): Promise<boolean> {
    return this.inOrder(async () => {
      if (!hasActiveGoal(this.needs.running.state) || !this.needs.loader.loaded) return false;
      this.keepReason(reason);
      await this.set({ status: "paused" });
      return true;
    });
  }

  /** Waits for a change that is still on its way. */
  isActive(): Promise<boolean> {
    return this.inOrder(() => hasActiveGoal(this.needs.running.state));
  }

  edit(terms: GoalTerms): Promise<void> {
    return this.inOrder(async () => {
      // Codex would make a new one, and set it going.
      if (!this.needs.running.state.goal) throw new Error("This thread has no goal. Set one with /goal.");
      await this.set(terms);
    });
  }

  clear(): Promise<void> {
    return this.inOrder(async () => {
      await this.remove();
      this.needs.running.apply({ type: "goalRead", goal: null });
    });
  }

  /** A goal becomes active only once a running turn has taken up the message that sets or resumes it. */
  async messageDelivered({
    text,
    goal,
    trigger,
  }: Extract<ThreadEvent, { type: "messageDelivered" }>): Promise<void> {
    const { running, timeline } = this.needs;
    const { obstacle } = this;
    const mayRun = isSteerable(running.state) && !obstacle;
    // The user has asked for the work to go on once the limit that halted the goal has lifted.
    const afterLimit = trigger?.kind === "limit" && running.state.goal?.status === "usageLimited";
    if (goal) {
      await this.begin({ ...goal, objective: text }, mayRun ? "active" : "paused").catch((error: unknown) =>
        timeline.note(warningNote(`The goal could not be set: ${errorMessage(error)}`)),
      );
    } else if (obstacle) await this.pause(obstacle);
    else if ((text === RESUME_MESSAGE || afterLimit) && mayRun) {
      await this.inOrder(() => (hasUnmetGoal(running.state) ? this.set({ status: "active" }) : undefined));
    }
  }

  /** Call it when Codex announces a turn. One that the goal starts has no message to say so. */
  turnAnnounced(): void {
    const { running, timeline } = this.needs;
    if (running.state.turn?.origin !== "external" || !hasActiveGoal(running.state)) return;
    timeline.note({ kind: "note", icon: "target", text: STARTED_BY_GOAL });
    void timeline.save();
  }

  /** Call it when Codex reports on the goal. */
  async updated(): Promise<void> {
    if (await this.isActive()) this.keepReason(undefined);
    await this.pauseIfAccessChanged();
  }

  /** Codex gives a goal's turns the access that the thread last had, whatever has been ruled out since. */
  async pauseIfAccessChanged(): Promise<boolean> {
    const { running, loader, timeline } = this.needs;
    if (!hasActiveGoal(running.state) || !(await loader.accessIsOutdated())) return false;
    if (await this.pause()) timeline.note(warningNote(ACCESS_CHANGED));
    return true;
  }

  private begin(terms: GoalTerms, status: "active" | "paused"): Promise<void> {
    const { running, clock } = this.needs;
    return this.inOrder(async () => {
      // A goal that takes another's place would inherit its time and tokens.
      if (running.state.goal) await this.remove();
      this.keepReason(this.obstacle);
      // If the turn ends before Codex answers, that is not the end of the work.
      const goal = { ...terms, status, tokensUsed: 0, timeUsedSeconds: 0, updatedAt: clock.now() / 1000 };
      running.apply({ type: "goalRead", goal });
      await this.set({ ...terms, status }).catch((error: unknown) => {
        running.apply({ type: "goalRead", goal: null });
        throw error;
      });
    });
  }

  private keepReason(goalPausedFor: string | undefined): void {
    const { record, tasks } = this.needs;
    if (record.value.goalPausedFor !== goalPausedFor) tasks.add(record.update(() => ({ goalPausedFor })));
  }

  private async remove(): Promise<void> {
    const { threadId } = this.needs.identity;
    if (threadId) await (await this.connection()).request("thread/goal/clear", { threadId, origin: "user" });
  }

  private async set(change: GoalChange): Promise<void> {
    const { identity, running } = this.needs;
    const { threadId } = identity;
    if (!threadId) return;
    const connection = await this.connection();
    const { goal } = await connection.request("thread/goal/set", { threadId, ...change, origin: "user" });
    running.apply({ type: "goalRead", goal });
  }

  private async connection() {
    const { loader, server } = this.needs;
    return (loader.loaded ?? (await server.connect())).connection;
  }
}
