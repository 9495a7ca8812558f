import type { FollowUpEnding, Thread, ThreadEvent } from "../threads";

/** How a thread's work has ended. */
export type Ending = FollowUpEnding | "failed" | "cutOff";

/** Why a thread that is out of sight wants the user. */
export interface Alert {
  thread: Thread;
  about: "request" | Exclude<Ending, "stopped">;
}

export const headlines: Record<Alert["about"], string> = {
  request: "Codex is waiting for you",
  finished: "Codex has finished",
  checkFailed: "Codex has stopped, and its check has not passed",
  goalHalted: "Codex has stopped short of its goal",
  failed: "Codex ran into an error",
  cutOff: "Codex was cut off",
};

/** Set if, with this event, the thread has nothing more to do by itself: no queued message, goal or check follows. */
export function endingOf(event: ThreadEvent, { status }: Pick<Thread, "status">): Ending | undefined {
  if (event.type === "messageHeld") return event.cause;
  if (event.type === "followUpEnded") return status.running || status.hasMoreToDo ? undefined : event.ending;
  if (event.type !== "turnEnded") return undefined;
  switch (event.status) {
    case "failed":
    case "blocked":
      return "failed";
    case "cutOff":
    case "stopped":
      return event.status;
    case "completed":
      if (event.goal === "halted") return status.hasFollowUp ? undefined : "goalHalted";
      return event.goal === "active" || status.hasMoreToDo ? undefined : "finished";
    case "disconnected":
      return undefined;
  }
}

/** Undefined for an event that the user need not hear of, such as the end of a turn that another follows. */
export function alertFor(event: ThreadEvent, thread: Pick<Thread, "status">): Alert["about"] | undefined {
  const about = event.type === "approvalOpened" ? "request" : endingOf(event, thread);
  return about === "stopped" ? undefined : about;
}
