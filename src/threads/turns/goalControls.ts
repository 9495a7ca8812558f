import { type Goal, RESUME_MESSAGE } from "./goal";
import type { Queue } from "./queue";

interface Needs {
  goal: Goal;
  queue: Pick<Queue, "submitOnce">;
}

/** What callers do with a thread's goal. */
export class GoalControls {
  constructor(private readonly needs: Needs) {}

  async resume(): Promise<void> {
    const { goal, queue } = this.needs;
    if (await goal.needsResuming()) await queue.submitOnce(RESUME_MESSAGE);
  }

  clear(): Promise<void> {
    return this.needs.goal.clear();
  }
}
