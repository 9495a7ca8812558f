const TIME = /(?<=^|\s)(?:at )?(\d\d?)(?:(?::(\d\d))? ?([ap])m|:(\d\d))(?=\s|$)/i;

export interface TimeOfDay {
  hour: number;
  minute: number;
}

/** The first words that are written as a time of day, such as "15:30" or "at 9am". `time` is undefined if no clock shows it. */
export function findTimeOfDay(text: string): { words: string; index: number; time?: TimeOfDay } | undefined {
  const found = TIME.exec(text);
  if (!found) return undefined;
  const [words, hours, minutesOfHalf, half, minutes] = found;
  const [hour, minute] = [Number(hours), Number(minutesOfHalf ?? minutes ?? 0)];
  const exists = minute < 60 && (half ? hour >= 1 && hour <= 12 : hour < 24);
  const ofDay = half ? (hour % 12) + (half.toLowerCase() === "p" ? 12 : 0) : hour;
  return { words, index: found.index, time: exists ? { hour: ofDay, minute } : undefined };
}
