import type { RequestCard } from "../../messages/requests";
import type { Thread } from "../../threads";
import type { Place, Sessions } from "../shared/sessions";

export interface OpenRequest extends Place {
  thread: Thread;
  card: RequestCard;
}

/** The requests that wait for the user, in every folder of the window. */
export function openRequests(sessions: Pick<Sessions, "all">): OpenRequest[] {
  return sessions.all.flatMap((session) =>
    session.threads.all.flatMap((thread) =>
      thread.status.requests.map((card) => ({ session, key: thread.key, thread, card })),
    ),
  );
}
