import * as z from "zod";

/** While its status is "active", Codex starts one turn after another by itself. */
export const goal = z.object({ objective: z.string(), status: z.string() });
export type GoalInfo = z.infer<typeof goal>;
