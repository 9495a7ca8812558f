import { shortLine } from "../../base/shortLine";

const MAX_CHARS = 60;

/** A title, short enough to be part of one line. */
export const inShort = (text: string): string => shortLine(text, MAX_CHARS);

/** Such as "45 s", "20 min" or "1 h 30 min". */
export function span(ms: number): string {
  if (ms < 120_000) return `${Math.round(ms / 1000)} s`;
  const minutes = Math.round(ms / 60_000);
  const [hours, rest] = [Math.floor(minutes / 60), minutes % 60];
  return [hours && `${hours} h`, rest && `${rest} min`].filter(Boolean).join(" ");
}
