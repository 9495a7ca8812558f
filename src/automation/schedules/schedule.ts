import * as z from "zod";
import { firstFormat } from "../../base/store";
import { threadOptions } from "../../messages/options";

/** All that the user has chosen for a schedule. Nothing in it follows a later change of the settings. */
const plan = z.object({
  text: z.string(),
  /** For the schedule and its threads. Unlike the text, it may be posted to the notification address. */
  name: z.string().optional(),
  /** Those that the text named when it was scheduled. A run fails if one is gone. */
  skills: z.array(z.string()).default([]),
  cron: z.string(),
  /** An IANA name. It is stored so that every window works out the same times. */
  zone: z.string(),
  inWorktree: z.boolean(),
  options: threadOptions,
  /** What Codex's config made of an access that leaves the choice to it. A run fails if that has changed. */
  granted: z.string().optional(),
  check: z.string().optional(),
  /** The answer is the point, so a run is ready for review even if it changes no file. */
  wantsAnswer: z.boolean().optional(),
});
export type Plan = z.infer<typeof plan>;

const outcome = z.enum(["running", "waiting", "review", "nothing", "stopped", "failed", "missed"]);
export type Outcome = z.infer<typeof outcome>;

/** The record of one due time, of one Run Now, or of several due times in a row that were missed for one reason. */
const run = z.object({
  id: z.string(),
  /** When it was due or asked for, in epoch milliseconds. Of several times, the last. */
  at: z.number(),
  several: z.object({ count: z.int(), from: z.number() }).optional(),
  cause: z.enum(["time", "catchUp", "user"]),
  outcome,
  /** Why it failed or was missed, or what it did. */
  detail: z.string().optional(),
  /** The presence id of the window that runs it, until it ends. */
  window: z.string().optional(),
  /** The key of its thread. */
  thread: z.string().optional(),
  /** Why it ran in the folder, though a worktree was planned. */
  noWorktree: z.string().optional(),
  /** The start of Codex's answer. */
  answer: z.string().optional(),
});
export type Run = z.infer<typeof run>;

const schedule = z.object({
  plan,
  /** Every due time up to this one has its record. It does not go back with the clock, so none is due twice. */
  recordedUntil: z.number(),
  paused: z.object({ at: z.number(), by: z.enum(["user", "failures"]) }).optional(),
  /** In a row. */
  failures: z.int().default(0),
  /** The latest records, oldest first. */
  runs: z.array(run).default([]),
  /** Counts of the runs whose records have made way. */
  earlier: z.partialRecord(outcome, z.int()).default({}),
  /** Trouble that no thread tells the user of, since they last looked. */
  unseen: z.object({ missed: z.int(), failed: z.int() }).optional(),
});
export type Schedule = z.infer<typeof schedule>;

export const schedulesFormat = firstFormat(
  z.object({ schedules: z.record(z.string(), schedule).default({}) }),
);

export type Progress = Pick<Run, "thread" | "noWorktree"> & { outcome?: "running" | "waiting" };

export interface Ending extends Pick<Run, "detail" | "answer"> {
  outcome: "review" | "nothing" | "stopped" | "failed";
  /** Its thread calls for the user, so the schedule need not. */
  announced?: boolean;
}
