import * as z from "zod";

/** What has sent a message that the user did not send just then. The kinds are stored in threads, so they cannot change. */
export const trigger = z.object({
  kind: z.enum(["check", "goal", "limit", "command", "later", "thread", "schedule"]),
  /** One line for the user, such as "npm test failed, round 1 of 5". */
  label: z.string(),
});
export type Trigger = z.infer<typeof trigger>;
