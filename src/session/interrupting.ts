import { until } from "../base/emitter";
import type { Thread } from "../threads";
import type { OpenThreads } from "./openThreads";

const CONTINUE = "Continue.";

/** Stops a thread's turn for `work`, which may close the thread. The turn and its queue go on after it, even if it fails. */
export async function interrupting(
  threads: Pick<OpenThreads, "use">,
  thread: Thread,
  work: () => Promise<void>,
): Promise<void> {
  if (!thread.status.turn) return work();
  const pending = thread.status.view.outbox.filter(({ state }) => state === "queued" || state === "sending");
  await thread.stop();
  await until(thread.onChange, () => !thread.status.turn);
  await Promise.all([thread.queue.settled(), thread.changes.settled()]);
  try {
    await work();
  } finally {
    await threads.use(thread.key, async (again) => {
      const held = pending.filter(({ id }) => again.status.view.outbox.some((entry) => entry.id === id));
      // A message that was stopped on its way is the turn.
      if (!held.some(({ state, steer }) => state === "sending" && !steer)) {
        if (!(await again.submit({ text: CONTINUE, origin: "user" }).started)) return;
      }
      for (const { id } of held) {
        const isHeld = again.status.view.outbox.some((entry) => entry.id === id && entry.state === "held");
        if (isHeld) await again.queue.sendNow(id);
      }
    });
  }
}
