import { Cron } from "croner";
import { userZone } from "../../base/timeZone";
import { plural } from "../../messages/words";
import { titleFrom } from "../../threads";
import { dayPresets, HOURLY, splitCron } from "./presets";
import { dueTimes, MAX_FAILURES } from "./rules";
import type { Outcome, Plan, Run, Schedule } from "./schedule";
import { type Timing } from "./times";

export const ONLY_WHILE_OPEN = "It runs only while a trusted window has this folder open.";

const outcomeNames: Record<Outcome, string> = {
  running: "Running",
  waiting: "Waiting for you",
  review: "Ready for review",
  nothing: "Nothing to report",
  stopped: "Stopped",
  failed: "Failed",
  missed: "Missed",
};

const TIME = { hour: "numeric", minute: "2-digit" } as const;
const DATE = { month: "short", day: "numeric" } as const;
const YEAR_MS = 365 * 24 * 3_600_000;

export const titleOf = ({ name, text }: Pick<Plan, "name" | "text">): string => name ?? titleFrom(text);

/** With its weekday, in the schedule's zone. */
export const dueTimeText = (time: number, timeZone: string, now: number): string =>
  new Date(time).toLocaleString(undefined, {
    timeZone,
    weekday: "short",
    ...DATE,
    ...TIME,
    year: Math.abs(time - now) > YEAR_MS / 2 ? "numeric" : undefined,
  });

function pastTimeText(time: number, timeZone: string, now: number): string {
  const dayOf = (at: number) => new Date(at).toLocaleDateString(undefined, { timeZone });
  return new Date(time).toLocaleString(undefined, {
    timeZone,
    ...TIME,
    ...(dayOf(time) !== dayOf(now) && DATE),
  });
}

/** A preset's name and time of day, or else all of it in the name. */
export function partsOf(cron: string): { name: string; at?: string } {
  const { minute, hour, days = "" } = splitCron(cron) ?? {};
  const name = dayPresets.get(days);
  if (!name) {
    const described = new Cron(cron).describe()?.replace(/^At every/, "Every");
    return { name: cron === HOURLY.cron ? HOURLY.name : (described?.replace(/\.$/, "") ?? cron) };
  }
  const time = new Date(Date.UTC(2000, 0, 1, hour, minute));
  return { name, at: `at ${time.toLocaleTimeString(undefined, { timeZone: "UTC", ...TIME })}` };
}

/** Such as "Every weekday at 9:00 AM". It names a zone that is not the user's. */
export function timingText({ cron, zone }: Timing): string {
  const { name, at } = partsOf(cron);
  return [name, at, zone !== userZone() && `(${zone})`].filter(Boolean).join(" ");
}

export function triggerLabel(plan: Plan, { cause, at }: Run): string {
  const due = dueTimeText(at, plan.zone, at);
  const why = { time: due, catchUp: `catching up on ${due}`, user: "by hand" }[cause];
  return `Schedule: ${timingText(plan)} · ${why}`;
}

export function stateText(schedule: Schedule, now: number): string {
  if (schedule.paused) {
    return schedule.paused.by === "user" ? "Paused" : `Paused after ${MAX_FAILURES} failures`;
  }
  const [next] = dueTimes(schedule, 1);
  return next ? `Next: ${dueTimeText(next, schedule.plan.zone, now)}` : "No time is left";
}

/** Undefined if the user has seen all of its trouble. */
export function troubleText(schedule: Schedule, now: number): string | undefined {
  const { unseen, paused } = schedule;
  if (!unseen) return undefined;
  if (paused?.by === "failures") return stateText(schedule, now);
  return (["failed", "missed"] as const)
    .flatMap((what) => (unseen[what] ? `${plural(unseen[what], "run")} ${what}` : []))
    .join(", ");
}

export const runTitle = ({ outcome, several }: Run): string =>
  several ? `Missed ${several.count} runs` : outcomeNames[outcome];

export const failureNews = ({ paused }: Schedule): string =>
  paused?.by === "failures"
    ? `A schedule has failed ${MAX_FAILURES} times in a row, and is paused`
    : "A scheduled run has failed";

/** Why a run failed or was missed. */
export const reasonOf = ({ outcome, detail }: Run): string | undefined =>
  outcome === "failed" || outcome === "missed" ? detail?.replace(/\s+/g, " ") : undefined;

/** What follows a run's title, most important first. */
export function runFacts(run: Run, zone: string, now: number): string[] {
  const { at, several, cause, detail, noWorktree } = run;
  const times = [several?.from ?? [], at].flat().map((time) => pastTimeText(time, zone, now));
  return [
    times.join(" to "),
    !reasonOf(run) && detail,
    { time: "", catchUp: "catch-up", user: "by hand" }[cause],
    noWorktree && `It ran in the folder. ${noWorktree}`,
  ].flatMap((fact) => fact || []);
}

/** Such as "Before these: 40 nothing to report, 3 missed". */
export function earlierText({ earlier }: Schedule): string | undefined {
  const counts = Object.entries(outcomeNames).flatMap(([outcome, name]) => {
    const count = earlier[outcome as Outcome];
    return count ? `${count} ${name.toLowerCase()}` : [];
  });
  return counts.length ? `Before these: ${counts.join(", ")}` : undefined;
}
