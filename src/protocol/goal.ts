import * as z from "zod";

/** While its status is "active", Codex starts one turn after another by itself. */
export const goal = z.object({
  objective: z.string(),
  status: z.string(),
  tokenBudget: z.number().nullable(),
  tokensUsed: z.number(),
  timeUsedSeconds: z.number(),
  /** When the two were last counted, in epoch seconds. */
  updatedAt: z.number(),
});
export type GoalInfo = z.infer<typeof goal>;

/** What is left out stays as it is. A budget of null is no limit. */
export interface GoalChange {
  objective?: string;
  status?: "active" | "paused";
  tokenBudget?: number | null;
}
