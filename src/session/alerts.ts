import type { Thread, ThreadEvent } from "../threads";

/** Why a thread that is out of sight wants the user. */
export interface Alert {
  thread: Thread;
  about: "request" | "finished" | "failed" | "cutOff" | "goalHalted";
}

/** Undefined for an event that the user need not hear of, such as the end of a turn that another follows. */
export function alertFor(event: ThreadEvent, hasPendingMessages: boolean): Alert["about"] | undefined {
  if (event.type === "approvalOpened") return "request";
  if (event.type === "messageHeld") return event.cause;
  if (event.type !== "turnEnded") return undefined;
  switch (event.status) {
    case "failed":
    case "blocked":
      return "failed";
    case "cutOff":
      return "cutOff";
    case "completed":
      if (event.goal === "halted") return "goalHalted";
      return event.goal === "active" || hasPendingMessages ? undefined : "finished";
    default:
      return undefined;
  }
}
