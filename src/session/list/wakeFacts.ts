import { userZone } from "../../base/timeZone";
import { clockTime } from "../../messages/usage";
import type { WakeView } from "../../messages/wakes";

/** What a thread's row says of its waiting messages: one that needs the user, or else the next to go. */
export function describeWakes(wakes: WakeView[]): string | undefined {
  if (wakes.some(({ held }) => held)) return "Message not sent";
  const timeOf = ({ awaits }: WakeView) => ("at" in awaits ? awaits.at : Number.MAX_SAFE_INTEGER);
  const awaits = wakes.toSorted((a, b) => timeOf(a) - timeOf(b))[0]?.awaits;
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
