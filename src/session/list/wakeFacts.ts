import { userZone } from "../../base/timeZone";
import { clockTime } from "../../messages/usage";
import type { WakeView } from "../../messages/wakes";

export const hasUnsent = (wakes: WakeView[] = []): boolean => wakes.some(({ held }) => held);

/** What a thread's row says of its waiting messages: one that needs the user, or else the next to go. */
export function describeWakes(wakes: WakeView[]): string | undefined {
  if (hasUnsent(wakes)) return "Message not sent";
  const awaits = wakes[0]?.awaits;
  switch (awaits?.kind) {
    case "time":
      return `Sends ${clockTime(awaits.at, userZone())}`;
    case "limit":
      return `Continues ${clockTime(awaits.at, userZone())}`;
    case "command":
      return "Waits for a command";
    case "thread":
      return `Waits for “${awaits.title}”`;
    case undefined:
      return undefined;
  }
}
