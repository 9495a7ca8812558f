import type { Ending, Plan, Run, Schedule } from "./schedule";
import { timesAfter } from "./times";

export const MAX_FAILURES = 3;
export const KEPT_RUNS = 30;
/** A long absence is recorded in steps of this many times, so that no step holds the store's lock for long. */
const TIMES_A_STEP = 200;
/** An alarm can be half a minute late. A run that starts later than this is a catch-up. */
const ON_TIME_MS = 60_000;
const DAY_MS = 24 * 3_600_000;

export const missedBecause = {
  closed: "No window had this folder open.",
  asleep: "The computer was asleep, or its clock was put forward.",
  unstored: "It could not be recorded. Check the disk.",
  running: "The run before it was still going.",
  waiting: "The run before it was waiting for you.",
  paused: "The schedule was paused before it could start.",
};

/** A window's offer to start a run. */
export interface Claim {
  id: string;
  window: string;
  now: number;
}

export const newSchedule = (plan: Plan, now: number): Schedule => ({
  plan,
  recordedUntil: now,
  failures: 0,
  runs: [],
  earlier: {},
});

export const openRun = ({ runs }: Schedule): Run | undefined => runs.find(({ window }) => window);

/** The next times that have no record. Those during a pause are not due. */
export const dueTimes = (
  { plan, recordedUntil, paused }: Schedule,
  limit: number,
  until = Infinity,
): number[] => timesAfter(plan, recordedUntil, limit, Math.min(until, paused?.at ?? Infinity));

/**
 * Gives each time that has come its record. The latest is claimed as a run, unless one is open, and all others are
 * missed. `whyLate` says why nothing started at a time.
 */
export function recordDue(schedule: Schedule, claim: Claim, whyLate: (time: number) => string): Schedule {
  const { id, window, now } = claim;
  const times = dueTimes(schedule, TIMES_A_STEP + 1, now);
  const last = times.pop();
  if (last === undefined) return schedule;

  const open = openRun(schedule);
  const overlap = open && (open.outcome === "waiting" ? missedBecause.waiting : missedBecause.running);
  const recorded = times.reduce((each, time) => miss(each, time, overlap ?? whyLate(time)), schedule);
  if (times.length === TIMES_A_STEP) return recorded;
  const obstacle = overlap ?? (schedule.paused && missedBecause.paused);
  if (obstacle) return miss(recorded, last, obstacle);
  const cause = now - last > ON_TIME_MS ? "catchUp" : "time";
  return add({ ...recorded, recordedUntil: last }, { id, window, cause, at: last, outcome: "running" });
}

/** Run Now. It takes no due time's place. */
export const recordAsked = (schedule: Schedule, { id, window, now }: Claim): Schedule =>
  openRun(schedule) ? schedule : add(schedule, { id, window, cause: "user", at: now, outcome: "running" });

export const changeRun = (schedule: Schedule, id: string, change: Partial<Run>): Schedule => ({
  ...schedule,
  runs: schedule.runs.map((run) => (run.id === id ? { ...run, ...change } : run)),
});

/** Only a run's first ending counts. A stopped run neither adds to a row of failures nor ends it. */
export function recordEnd(
  schedule: Schedule,
  id: string,
  { announced, ...ending }: Ending,
  now: number,
): Schedule {
  if (!schedule.runs.some((run) => run.id === id && run.window)) return schedule;
  const ended = changeRun(schedule, id, { ...ending, window: undefined });
  if (ending.outcome === "stopped") return ended;
  if (ending.outcome !== "failed") return { ...ended, failures: 0 };

  const failed = { ...ended, failures: ended.failures + 1 };
  if (failed.failures >= MAX_FAILURES && !failed.paused) {
    return flag({ ...failed, paused: { at: now, by: "failures" } }, "failed");
  }
  return announced ? failed : flag(failed, "failed");
}

export const pause = (schedule: Schedule, now: number): Schedule => ({
  ...schedule,
  paused: schedule.paused ?? { at: now, by: "user" },
});

export const resume = (schedule: Schedule, now: number): Schedule =>
  schedule.paused
    ? { ...fromNow(schedule, now), paused: undefined, failures: 0, unseen: undefined }
    : schedule;

export const edit = (schedule: Schedule, plan: Plan, now: number): Schedule => ({
  ...fromNow(schedule, now),
  plan,
});

/** A record from days ahead was made by a wrong clock, and would keep the schedule silent until then. */
function fromNow(schedule: Schedule, now: number): Schedule {
  const { recordedUntil } = schedule;
  return { ...schedule, recordedUntil: recordedUntil > now + DAY_MS ? now : Math.max(recordedUntil, now) };
}

function miss(schedule: Schedule, at: number, detail: string): Schedule {
  const flagged = flag({ ...schedule, recordedUntil: at }, "missed");
  const last = schedule.runs.at(-1);
  if (last?.outcome !== "missed" || last.detail !== detail) {
    return add(flagged, { id: `missed-${at}`, at, cause: "time", outcome: "missed", detail });
  }
  const { count, from } = last.several ?? { count: 1, from: last.at };
  return changeRun(flagged, last.id, { at, several: { count: count + 1, from } });
}

function flag(schedule: Schedule, trouble: "missed" | "failed"): Schedule {
  const { unseen = { missed: 0, failed: 0 } } = schedule;
  return { ...schedule, unseen: { ...unseen, [trouble]: unseen[trouble] + 1 } };
}

function add(schedule: Schedule, run: Run): Schedule {
  const runs = [...schedule.runs, run];
  const oldest = runs.length > KEPT_RUNS && runs.find(({ window }) => !window);
  if (!oldest) return { ...schedule, runs };
  const count = (schedule.earlier[oldest.outcome] ?? 0) + (oldest.several?.count ?? 1);
  return {
    ...schedule,
    runs: runs.filter((each) => each !== oldest),
    earlier: { ...schedule.earlier, [oldest.outcome]: count },
  };
}
