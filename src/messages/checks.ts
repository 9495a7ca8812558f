import * as z from "zod";

/** One run of a thread's check. It is stored in this shape. */
export const checkResult = z.object({
  command: z.string(),
  /** It has passed if its exit code was 0, and only then. */
  status: z.enum(["passed", "failed", "timedOut", "stopped", "unfinished"]).catch("unfinished"),
  exitCode: z.number().optional(),
  durationMs: z.number().optional(),
  /** What kept it from finishing, if that is known. */
  problem: z.string().optional(),
  /** Files have changed since it began. */
  outdated: z.boolean().optional(),
  /** Why this failure has not gone back to Codex. */
  gaveUp: z.enum(["rounds", "unchanged"]).optional().catch(undefined),
  /** The turn that it followed. */
  turnId: z.string().optional(),
});
export type CheckResult = z.infer<typeof checkResult> & {
  /** The check has run again after a later turn, whether or not a file has changed. This is derived, and not stored. */
  replaced?: boolean;
};

export interface CheckView {
  command: string;
  /** `output` is only its end. */
  running: { startedAt: number; output: string } | null;
  latest: CheckResult | null;
}

export const isFailure = ({ status }: CheckResult): boolean => status === "failed" || status === "timedOut";

/** What follows the name of a check. */
export const verdicts: Record<CheckResult["status"], string> = {
  passed: "passed",
  failed: "failed",
  timedOut: "ran out of time",
  stopped: "was stopped",
  unfinished: "did not finish",
};
