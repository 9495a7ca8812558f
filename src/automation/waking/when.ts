import { findTimeOfDay, type TimeOfDay } from "../timeOfDay";

const UNIT_MS = { s: 1000, m: 60_000, h: 3_600_000 };
const MAX_DAYS = 7;
/** Every time zone is a whole number of these away from UTC. */
const QUARTER_MINUTES = 15;

const SPAN = String.raw`(\d+(?:\.\d+)?) ?(h(?:ours?|rs?)?|m(?:inutes?|ins?)?|s(?:econds?|ecs?)?)`;
const DURATION = new RegExp(String.raw`^(?:in )?${SPAN}(?: ?${SPAN})*(?=\s|$)`, "i");
const MEANT_AS_TIME = /^[-+.:]?\d\S*/;

export const TIME_EXAMPLES = "90s, 20m, 1h30m, 15:30 or 9am";

export interface Later {
  /** In epoch milliseconds. Undefined if the text does not begin with a time. */
  at: number | undefined;
  message: string;
}

const notATime = (word: string) =>
  new Error(`“${word.slice(0, 40)}” is not a time. Write one such as ${TIME_EXAMPLES}.`);

function lengthOf(duration: string): number {
  let ms = 0;
  for (const [, count, unit = ""] of duration.toLowerCase().matchAll(new RegExp(SPAN, "g"))) {
    ms += Number(count) * UNIT_MS[unit[0] as keyof typeof UNIT_MS];
  }
  if (ms < UNIT_MS.s) throw new Error("A message waits at least a second. To send it now, leave out /later.");
  if (ms > MAX_DAYS * 24 * UNIT_MS.h) {
    throw new Error(`A message can wait ${MAX_DAYS} days at most. For more, use Schedule a Message.`);
  }
  return Math.round(ms);
}

/** Watches the zone's clock go forward, so a change to or from summer time needs no arithmetic. */
function nextTime({ hour, minute }: TimeOfDay, now: number, timeZone: string | undefined): number {
  const clock = new Intl.DateTimeFormat("en-GB", { timeZone, timeStyle: "short", hourCycle: "h23" });
  const wanted = [hour, minute].map((part) => String(part).padStart(2, "0")).join(":");
  const step = QUARTER_MINUTES * UNIT_MS.m;
  let time = now - (now % step) + (minute % QUARTER_MINUTES) * UNIT_MS.m;
  while (time <= now || clock.format(time) !== wanted) time += step;
  return time;
}

/** Splits what follows `/later` into a time and a message. Throws, with the next step, for a time that cannot be used. */
export function parseLater(argument: string, now: number, timeZone?: string): Later {
  const text = argument.trim();
  const after = (time: string) => text.slice(time.length).trim();

  const [duration] = DURATION.exec(text) ?? [];
  if (duration) return { at: now + lengthOf(duration), message: after(duration) };

  const found = findTimeOfDay(text);
  if (found?.index === 0) {
    if (!found.time) throw notATime(found.words);
    return { at: nextTime(found.time, now, timeZone), message: after(found.words) };
  }

  const [word] = MEANT_AS_TIME.exec(text) ?? [];
  if (word) throw notATime(word);
  return { at: undefined, message: text };
}
