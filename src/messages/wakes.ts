import type { Chip } from "./chips";
import { clockTime } from "./usage";

/** A message that waits for a time or an event. */
export interface WakeView {
  id: string;
  awaits:
    | { kind: "time" | "limit"; at: number }
    | { kind: "command"; itemId: string; command: string }
    /** `setback` says why that thread is not at work, though it has not finished. */
    | { kind: "thread"; key: string; title: string; setback?: string | undefined };
  text: string;
  chips: Chip[];
  /** Why it no longer goes by itself. */
  held?: string | undefined;
}

/** What a thread's row in the list says of them: one that needs the user, or else the next to go. */
export function describeWakes(wakes: WakeView[]): string | undefined {
  if (wakes.some(({ held }) => held)) return "Message not sent";
  const timeOf = ({ awaits }: WakeView) => ("at" in awaits ? awaits.at : Number.MAX_SAFE_INTEGER);
  const awaits = wakes.toSorted((a, b) => timeOf(a) - timeOf(b))[0]?.awaits;
  switch (awaits?.kind) {
    case "time":
      return `Sends ${clockTime(awaits.at)}`;
    case "limit":
      return `Continues ${clockTime(awaits.at)}`;
    case "command":
      return "Waits for a command";
    case "thread":
      return `Waits for “${awaits.title}”`;
    case undefined:
      return undefined;
  }
}
