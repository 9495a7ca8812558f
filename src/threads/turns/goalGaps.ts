import type { Event } from "../../base/emitter";
import type { FollowUpEnding, ThreadEvent } from "../events";
import type { Loader } from "../loading/loader";
import { hasActiveGoal } from "../state";
import type { FollowUp, FollowUps } from "./followUps";
import type { Running } from "./running";

interface Needs {
  running: Pick<Running, "state">;
  loader: Pick<Loader, "loaded">;
  followUps: Pick<FollowUps, "begin">;
}

/** Announces the end of a goal that comes between two of its turns, where no turn's end is left to do that. */
export function watchGoalGaps(
  { running, loader, followUps }: Needs,
  onEvent: Event<ThreadEvent>,
  onChange: Event<void>,
): void {
  let gap: FollowUp | undefined;

  function close(ending?: FollowUpEnding): void {
    const open = gap;
    gap = undefined;
    open?.end(ending);
  }

  onEvent((event) => {
    if (event.type === "turnStarted") close();
    else if (event.type === "turnEnded" && event.goal === "active") gap ??= followUps.begin();
  });
  onChange(() => {
    if (!gap || hasActiveGoal(running.state)) return;
    const { goal } = running.state;
    // The goal is also gone once the link to Codex is.
    const isCleared = !goal && !!loader.loaded;
    if (gap.signal.aborted || isCleared) close("stopped");
    else close(goal?.status === "complete" ? "finished" : "goalHalted");
  });
}
