import type { Chip } from "./chips";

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
