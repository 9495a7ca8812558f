import { existsSync } from "node:fs";
import { unlessAborted } from "../../base/abort";
import { lackedBy, type Snapshot } from "../../context";
import { messageTooLong } from "../../messages/limits";
import type { RequestParams } from "../../protocol/requests";
import { attachmentInputs } from "../composer/attachmentContent";
import { noteInput, textInput } from "../composer/messageInput";
import type { Message } from "../composer/outbox";
import type { Loaded } from "../loading/loader";
import type { Thread } from "../thread";

/** A message with all that goes with it, ready to be sent. */
export interface Parcel {
  loaded: Loaded;
  params: Omit<RequestParams["turn/steer"], "expectedTurnId">;
  /** Records what Codex now has. */
  commit(turnId: string): Promise<unknown>;
}

// Codex gives a message to the model a moment before it stores its item. Stopped in between, it leaves no trace that we can find.
const SECOND_ATTEMPT =
  "An earlier attempt to send this was cut off. If you see the message twice, it is one request.";

async function readContext(thread: Thread, message: Message, signal: AbortSignal): Promise<Snapshot> {
  const attachedPaths = message.attachments.flatMap(({ path }) => path ?? []);
  for (const question of await thread.context.linkQuestions({
    attachedPaths,
    otherFolders: thread.folders.slice(1),
  })) {
    const allowed = await unlessAborted(signal, () => thread.session.host.allowLink(question));
    if (allowed === undefined) continue;
    await thread.context.act(question.id, allowed ? "allow" : "deny");
  }
  return thread.readContext(message);
}

async function syncContext(thread: Thread, message: Message, signal: AbortSignal) {
  const snapshot = await readContext(thread, message, signal);
  signal.throwIfAborted();
  const loaded = await thread.load(snapshot.load);
  signal.throwIfAborted();
  if (!message.steer) await thread.session.consent.require(thread.access, message.id);
  const [plan] = await Promise.all([
    thread.context.plan(snapshot, {
      loaded: loaded.context,
      delivery: message.steer ? "steer" : "turn",
      messageId: message.id,
    }),
    thread.claim(loaded.threadId),
  ]);
  return { loaded, plan, helpersLack: lackedBy("subAgent", snapshot, loaded.context) };
}

export async function prepareMessage(thread: Thread, message: Message, signal: AbortSignal): Promise<Parcel> {
  const { text, attachments, steer } = message;
  const { folder, host, account } = thread.session;
  if (account.signedOut) throw new Error("Codex was signed out. Sign in, then try again.");
  if (!existsSync(folder)) {
    throw new Error(`The folder ${folder} is gone. Bring it back and try again, or open another.`);
  }
  if (!steer) await unlessAborted(signal, () => host.saveBeforeTurn(thread.folders));
  const work = [
    syncContext(thread, message, signal),
    unlessAborted(signal, () => attachmentInputs(attachments, thread)),
    thread.changes.noteForModel(),
    steer ? Promise.resolve() : thread.checkpoint(),
  ] as const;
  // On a failure too, nothing may still be loading the thread when the next message starts.
  await Promise.allSettled(work);
  const [{ loaded, plan, helpersLack }, attached, undone] = await Promise.all(work);

  const notes = [undone?.text, message.doubtful && SECOND_ATTEMPT];
  const own = [
    ...(text ? [textInput(text)] : []),
    ...attached,
    ...notes.flatMap((note) => (note ? noteInput(note) : [])),
  ];
  const tooLong = messageTooLong(
    own.reduce((sum, input) => sum + ("text" in input ? input.text.length : 0), 0),
  );
  if (tooLong) throw new Error(tooLong);

  const { summary } = plan;
  const noteworthy = summary.changes.length + summary.warnings.length + helpersLack.length > 0;
  return {
    loaded,
    params: {
      threadId: loaded.threadId,
      clientUserMessageId: message.id,
      input: [...own, ...plan.inputs],
      additionalContext: plan.additionalContext,
    },
    commit: (turnId) =>
      Promise.all([
        undone?.commit(),
        noteworthy && thread.timeline.notes.add(turnId, { synced: { [message.id]: summary }, helpersLack }),
      ]),
  };
}
