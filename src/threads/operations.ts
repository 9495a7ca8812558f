import { unlessAborted } from "../base/abort";
import { lackedBy } from "../context";
import type { ThreadOptions } from "../messages/view";
import type { ReviewTarget } from "../protocol/threads";
import type { Thread } from "./thread";
import { warningNote } from "./transcript/asides";
import type { Preparation } from "./turns/control";

function startAlone(thread: Thread, prepare: Preparation): Promise<void> {
  const sentAt = performance.now();
  return thread.courier.exclusively(async () => {
    if (thread.turns.running) {
      throw new Error("Codex is still working in this thread. Wait for the turn, or stop it.");
    }
    await thread.runTurn(sentAt, prepare);
  });
}

export function review(thread: Thread, target: ReviewTarget): Promise<void> {
  return startAlone(thread, async (signal) => {
    await unlessAborted(signal, () => thread.session.host.saveBeforeTurn(thread.folders));
    const snapshot = await thread.readContext();
    const { link, threadId, context } = await thread.load(snapshot.reviewLoad);
    await thread.session.consent.require(thread.access, `review in ${thread.key}`);
    await Promise.all([thread.claim(threadId), thread.checkpoint()]);
    return async () => {
      const { turn } = await link.connection.request("review/start", { threadId, target });
      const helpersLack = lackedBy("review", snapshot, context);
      if (helpersLack.length) thread.inBackground(thread.timeline.notes.add(turn.id, { helpersLack }));
      return turn.id;
    };
  });
}

export function compact(thread: Thread): Promise<void> {
  return startAlone(thread, async () => {
    if (!thread.record.value.started) throw new Error("This thread has nothing to compact yet.");
    const { link, threadId } = await thread.load((await thread.readContext()).load);
    return () => link.connection.request("thread/compact/start", { threadId }).then(() => "");
  });
}

export async function setOptions(thread: Thread, change: ThreadOptions): Promise<void> {
  const { session, record } = thread;
  if (change.profile && record.value.threadId) {
    throw new Error("A thread keeps the prompt that it began with. Start a new one to change it.");
  }
  const { model, effort } = { ...thread.modelChoice, ...change };
  const offered = session.account.models.find(({ id }) => id === model);
  // Named even when it is the default, since Codex would otherwise keep the last model's effort.
  const fitting =
    !change.model || !offered || (effort && offered.efforts.includes(effort))
      ? effort
      : offered.defaultEffort;
  const choice = (change.model ?? change.effort) ? { model, effort: fitting } : undefined;

  const stored = Promise.all([
    record.update(({ options, usedPlanMode }) => ({
      options: { ...options, ...(change.access && { permissions: undefined }), ...change, ...choice },
      usedPlanMode: usedPlanMode ?? (change.plan ? true : undefined),
    })),
    choice && session.remember(() => choice),
  ]);
  if (change.access && thread.turns.running) {
    thread.timeline.note(
      warningNote("The new access holds from the next turn. Stop this one to apply it now."),
    );
  }
  thread.changed();
  thread.readiness.refreshSoon();
  // A goal's next turn would begin at once, with the old access.
  await Promise.all([stored, change.access && thread.goal.pause()]);
}

export async function setOtherFolders(thread: Thread, otherFolders: string[]): Promise<void> {
  await Promise.all([thread.record.update(() => ({ otherFolders })), thread.goal.pause()]);
  thread.readiness.refreshSoon();
}
