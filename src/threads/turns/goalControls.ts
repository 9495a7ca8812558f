import { type GoalTerms, type GoalView, writeBudget } from "../../messages/goal";
import type { Attachment } from "../composer/attachment";
import type { Submission } from "../events";
import { type Goal, RESUME_MESSAGE } from "./goal";
import type { Queue } from "./queue";

interface Needs {
  goal: Goal;
  queue: Pick<Queue, "submit" | "submitOnce">;
}

/** What callers do with a thread's goal. */
export class GoalControls {
  constructor(private readonly needs: Needs) {}

  get current(): GoalView | null {
    return this.needs.goal.view;
  }

  /** Throws, with the next step, if the thread cannot pursue a goal. */
  requirePossible(): void {
    const { obstacle } = this.needs.goal;
    if (obstacle) throw new Error(obstacle);
  }

  /** Sends the objective as a message. The goal is set once that has arrived, in place of any other. */
  start({ objective, tokenBudget }: GoalTerms, attachments: Attachment[] = []): Submission {
    this.requirePossible();
    const label = tokenBudget ? `Goal, with a budget of ${writeBudget(tokenBudget)} tokens` : "Goal";
    return this.needs.queue.submit({
      text: objective,
      attachments,
      origin: "user",
      trigger: { kind: "goal", label },
      goal: { tokenBudget },
    });
  }

  /** A running turn goes on to its end. The bar shows `reason`. */
  async pause(reason?: string): Promise<void> {
    await this.needs.goal.pause(reason);
  }

  async resume(): Promise<void> {
    const { goal, queue } = this.needs;
    this.requirePossible();
    if (await goal.isActive()) return;
    if (!goal.view || goal.view.status === "complete") {
      throw new Error("This thread has no goal to resume. Set one with /goal.");
    }
    if (goal.view.status === "budgetLimited") {
      throw new Error("This goal has spent its budget. Choose Edit to raise it.");
    }
    await queue.submitOnce(RESUME_MESSAGE);
  }

  /** The goal keeps its time and tokens. One that is not active stays so. */
  edit(terms: GoalTerms): Promise<void> {
    return this.needs.goal.edit(terms);
  }

  clear(): Promise<void> {
    return this.needs.goal.clear();
  }
}
