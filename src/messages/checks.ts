/** Why a check that fails is no longer sent back to Codex. */
export const roundsEndings = ["limit", "unchanged", "stopped"] as const;

/** One run of a check. */
export interface CheckResult {
  command: string;
  /** Only an exit code of 0 has passed. `notRun`: it could not be started, or was cut off. */
  status: "passed" | "failed" | "timedOut" | "stopped" | "notRun";
  exitCode?: number | undefined;
  /** Why it was not run. */
  problem?: string | undefined;
  durationMs: number;
  /** Files have changed since. */
  outdated: boolean;
  roundsEnded?: (typeof roundsEndings)[number] | undefined;
}
