import type { ThreadChanges } from "../../changes";
import type { Answer } from "../../messages/requests";
import type { Timeline } from "../transcript/timeline";
import type { Queue } from "../turns/queue";
import type { Approvals } from "./approvals";
import { answersIn } from "./question";

interface Needs {
  approvals: Pick<Approvals, "take">;
  timeline: Pick<Timeline, "note">;
  changes: Pick<ThreadChanges, "signals">;
  queue: Pick<Queue, "submit" | "settled">;
}

/** Returns false if the request was already answered. Throws `UnfitAnswer` if its values will not do. */
export async function answerRequest(
  { approvals, timeline, changes, queue }: Needs,
  cardId: string,
  given: Answer,
): Promise<boolean> {
  const taken = approvals.take(cardId, given);
  if (!taken) return false;
  const { request, answer, send } = taken;
  try {
    const said = answersIn(request, answer);
    if (said) timeline.note({ kind: "note", icon: "question", text: said });
    await changes.signals.approvals.answered(request, answer);
    if (given.reason.trim()) {
      // The reason is steered in first, so that the model reads it together with the refusal.
      queue.submit({ text: given.reason, origin: "user", steer: true });
      await queue.settled();
    }
  } finally {
    send();
  }
  return true;
}
