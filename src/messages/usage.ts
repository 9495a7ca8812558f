import type { UsageLimit } from "./view";

export const clockTime = (time: number, timeZone?: string) =>
  new Date(time).toLocaleString(undefined, {
    weekday: "short",
    hour: "numeric",
    minute: "2-digit",
    timeZone,
  });

export function describeLimit({ name, usedPercent, windowMinutes, resetsAt }: UsageLimit): string {
  const hours = Math.round((windowMinutes ?? 0) / 60);
  const span = !hours ? "Usage" : hours < 48 ? `${hours}-hour` : `${Math.round(hours / 24)}-day`;
  return `${span} limit${name ? ` for ${name}` : ""}:  ${Math.round(usedPercent)}% used${resetsAt ? `, resets ${clockTime(resetsAt)}` : ""}`;
}
