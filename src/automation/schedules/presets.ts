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
const TIME = /(?:^|\s)(?:at )?(\d\d?)(?:(?::(\d\d))? ?([ap])m|:(\d\d))(?=\s|$)/i;
const CRON = /^[@*\d]/;
const HINT = "Type a time such as 7:30, a day and time such as friday 5pm, or a cron expression.";

function cronsFor(text: string): string[] | undefined {
  const [time = "", hours = "9", minutesOfHalf, half, minutes] = TIME.exec(text) ?? [];
  if (!time && CRON.test(text) && !text.includes(":")) return [text];
  const minute = Number(minutesOfHalf ?? minutes ?? 0);
  if (minute > 59 || Number(hours) > (half ? 12 : 23)) return undefined;
  const hour = half ? (Number(hours) % 12) + (half.toLowerCase() === "p" ? 12 : 0) : Number(hours);

  const words = text.replace(time, " ").toLowerCase().split(" ").filter(Boolean);
  const fits = (name: string) => words.every((word) => ` ${name.toLowerCase()}s`.includes(` ${word}`));
  const onDays = [...dayPresets].filter(([days, name]) => (words.length ? fits(name) : !RARE.test(days)));
  const crons = onDays.map(([days]) => `${minute} ${hour} ${days}`);
  if (!time && fits(HOURLY.name)) crons.push(HOURLY.cron);
  return crons.length ? crons : undefined;
}

/**
 * The timings that some typed text can stand for: the presets at a time of day, those that its words name, or a cron
 * expression. A time zone at its end takes the place of `usualZone`.
 */
export function timingsFor(typed: string, usualZone: string, now: number): Timing[] | { problem: string } {
  const text = typed.trim().replace(/\s+/g, " ");
  const [suffix = "", zone = usualZone] = ZONE.exec(text) ?? [];
  const timings = cronsFor(text.slice(0, text.length - suffix.length))?.map((cron) => ({ cron, zone }));
  const problem = timings?.[0] ? timingProblem(timings[0], now) : `That is not a time. ${HINT}`;
  return problem ? { problem } : (timings ?? []);
}
