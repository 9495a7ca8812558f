import { findTimeOfDay, type TimeOfDay } from "../timeOfDay";
import { type Timing, timingProblem } from "./times";

const WEEKDAYS = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

/** By the last three fields of a cron expression. */
export const dayPresets = new Map([
  ["* * *", "Every day"],
  ["* * 1-5", "Every weekday"],
  ...[1, 2, 3, 4, 5, 6, 0].map((day) => [`* * ${day}`, `Every ${WEEKDAYS[day] ?? ""}`] as const),
  ["1 * *", "On the first of the month"],
]);
export const HOURLY = { cron: "0 * * * *", name: "Every hour" };
/** The other weekdays are offered once they are typed. */
const RARE = /^\* \* [02-6]$/;

const ZONE = /(?:^|\s)(UTC|[a-z]+(?:\/[a-z][\w+-]*)+)$/i;
const USUAL_TIME = { hour: 9, minute: 0 };
const CRON = /^[@*\d]/;
const HINT = "Type a time such as 7:30, a day and time such as friday 5pm, or a cron expression.";

/** Undefined unless it is due at one time of day. `days` is its last three fields. */
export function splitCron(cron: string): (TimeOfDay & { days: string }) | undefined {
  const [, minute, hour, days] = /^(\d+) (\d+) (.*)$/.exec(cron) ?? [];
  return days ? { hour: Number(hour), minute: Number(minute), days } : undefined;
}

const isCron = (text: string) => CRON.test(text) && !text.includes(":") && !findTimeOfDay(text);

function presetsFor(text: string, current: ReturnType<typeof splitCron>): string[] {
  const found = findTimeOfDay(text);
  const time = found ? found.time : (current ?? USUAL_TIME);
  if (!time) return [];

  const words = text
    .replace(found?.words ?? "", " ")
    .toLowerCase()
    .split(" ")
    .filter(Boolean);
  const fits = (name: string) => words.every((word) => ` ${name.toLowerCase()}s`.includes(` ${word}`));
  const offered = [...dayPresets].flatMap(([days, name]) =>
    (words.length ? fits(name) : !RARE.test(days)) ? days : [],
  );
  const kept = current && !words.length ? [current.days] : [];
  const crons = [...new Set([...kept, ...offered])].map((days) => `${time.minute} ${time.hour} ${days}`);
  return !found && fits(HOURLY.name) ? [...crons, HOURLY.cron] : crons;
}

/**
 * The timings that some typed text can stand for: the presets at a time of day, those that its words name, or a cron
 * expression. A time zone at its end takes the place of `usualZone`. Words change only what they name of the `current`
 * timing, so a time keeps its days and its zone, and a day keeps its time.
 */
export function timingsFor(
  typed: string,
  usualZone: string,
  now: number,
  current?: Timing,
): Timing[] | { problem: string } {
  const whole = typed.trim().replace(/\s+/g, " ");
  const [suffix = "", typedZone] = ZONE.exec(whole) ?? [];
  const text = whole.slice(0, whole.length - suffix.length);
  const zone = typedZone ?? current?.zone ?? usualZone;
  const timings = isCron(text)
    ? [{ cron: text, zone: typedZone ?? usualZone }]
    : presetsFor(text, current && splitCron(current.cron)).map((cron) => ({ cron, zone }));
  const problem = timings[0] ? timingProblem(timings[0], now) : `That is not a time. ${HINT}`;
  return problem ? { problem } : timings;
}
