import { Cron, CronPattern } from "croner";
import { errorMessage } from "../../base/errors";
import type { Plan } from "./schedule";

export type Timing = Pick<Plan, "cron" | "zone">;

const MIN_GAP_MINUTES = 5;
const MINUTES_A_DAY = 24 * 60;
const FIVE_FIELDS = "Give five fields: minute, hour, day, month and weekday, as in 0 9 * * 1-5.";

function parse(cron: string) {
  const { minute, hour, pattern } = new CronPattern(cron, undefined, { mode: "5-part" });
  const listed = (flags: number[]) => flags.flatMap((isSet, value) => (isSet ? value : []));
  return { minutes: listed(minute), hours: listed(hour), days: pattern.trim().split(/\s+/).slice(2) };
}

/**
 * The due times after `time`, in epoch milliseconds. One that the clocks skip in spring is due as they jump, and one
 * that they repeat in autumn is due the first time.
 */
export function timesAfter({ cron, zone }: Timing, time: number, limit: number, until = Infinity): number[] {
  // Croner does that only for hours and minutes that are listed. With a step such as */2, it would skip or double the run.
  const { minutes, hours, days } = parse(cron);
  const job = new Cron([minutes.join(), hours.join(), ...days].join(" "), {
    timezone: zone,
    fixedTimeRule: "no-wildcard",
  });
  const times: number[] = [];
  for (let next = job.nextRun(new Date(time)); next && +next <= until; next = job.nextRun(next)) {
    if (times.push(+next) === limit) break;
  }
  return times;
}

/** On a day that has any. */
export function runsADay(cron: string): number {
  const { minutes, hours } = parse(cron);
  return minutes.length * hours.length;
}

function shortestGap(cron: string): number {
  const { minutes, hours } = parse(cron);
  const times = hours.flatMap((hour) => minutes.map((minute) => hour * 60 + minute));
  return Math.min(...times.map((time, at) => time - (times[at - 1] ?? (times.at(-1) ?? 0) - MINUTES_A_DAY)));
}

/** Why nothing can be scheduled for these times, with the next step. */
export function timingProblem(timing: Timing, now: number): string | undefined {
  const { cron, zone } = timing;
  if (!cron.startsWith("@") && cron.split(/\s+/).length !== 5) return FIVE_FIELDS;
  try {
    new Intl.DateTimeFormat(undefined, { timeZone: zone });
  } catch {
    return `${zone} is not a time zone. Give one such as Europe/Paris.`;
  }
  try {
    if (shortestGap(cron) < MIN_GAP_MINUTES) {
      return `Runs have to be at least ${MIN_GAP_MINUTES} minutes apart, since each uses your usage limit. Try */${MIN_GAP_MINUTES} * * * *.`;
    }
    return timesAfter(timing, now, 1).length
      ? undefined
      : "That date never comes. Check the day and the month.";
  } catch (error) {
    return `${errorMessage(error).replace(/^CronPattern: |\.$/g, "")}. ${FIVE_FIELDS}`;
  }
}
