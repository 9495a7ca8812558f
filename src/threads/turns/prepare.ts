import { existsSync } from "node:fs";
import { unlessAborted } from "../../base/abort";
import { quote } from "../../base/quote";
import type { ThreadChanges } from "../../changes";
import type { Checkout } from "../../checkout/checkout";
import { lackedBy, type ThreadContext } from "../../context";
import { messageTooLong } from "../../messages/limits";
import type { RequestParams } from "../../protocol/requests";
import { readAttachments } from "../composer/attachmentContent";
import { noteInput, textInput, triggerInput } from "../composer/messageInput";
import type { Message } from "../composer/outbox";
import type { Identity } from "../identity";
import type { Loaded } from "../loading/loaded";
import type { Loader } from "../loading/loader";
import type { Placement, ThreadServices } from "../services";
import type { ThreadSettings } from "../settings";
import type { TurnNotes } from "../transcript/turnNotes";
import type { PendingUpdates } from "./pendingUpdates";
import type { Running } from "./running";
import { turnSetup } from "./setup";

/** Codex shows the model a message a moment before it stores it, so a cut-off attempt may have been seen and left no trace. */
const SECOND_ATTEMPT =
  "An earlier attempt to send this was cut off. If you see the message twice, it is one request.";

/** What the user typed or pasted goes as it is, so the model is told where its paths lead. */
const typedPaths = (root: string) =>
  `This message has paths in another checkout of the project. Use the same files in yours, ${quote(root)}, unless the user means that checkout itself.`;

/** A message with all that goes with it, ready to be sent. */
export interface PreparedMessage {
  loaded: Loaded;
  params: Omit<RequestParams["turn/steer"], "expectedTurnId">;
  /** Call it once Codex has confirmed the message, to record what went with it. */
  commit(turnId: string): Promise<unknown>;
}

interface Needs extends Pick<ThreadServices, "account" | "consent"> {
  editor: Omit<ThreadServices["editor"], "dialogs">;
  key: string;
  checkout: Checkout;
  placement: Pick<Placement, "ready" | "notes" | "told">;
  identity: Identity;
  settings: ThreadSettings;
  loader: Loader;
  running: Running;
  context: ThreadContext;
  changes: Pick<ThreadChanges, "beforeTurn" | "noteForModel">;
  notes: TurnNotes;
  pendingUpdates: Pick<PendingUpdates, "all">;
}

/** Gets a thread and its workspace ready for a turn. It opens no dialog, so it can run with nobody watching. */
export class Preparer {
  constructor(private readonly needs: Needs) {}

  /** Throws, with the next step, if no message can be sent at all. */
  requireSendable(): void {
    const { account, checkout } = this.needs;
    if (account.signedOut) throw new Error("Codex was signed out. Sign in, then try again.");
    if (!checkout.worktree && !existsSync(checkout.root)) {
      throw new Error(`The folder ${checkout.root} is gone. Bring it back and try again, or open another.`);
    }
  }

  async forMessage(message: Message, signal: AbortSignal): Promise<PreparedMessage> {
    const { checkout, placement, editor, settings, changes, notes, running } = this.needs;
    const { id, text, attachments, trigger, steer, doubtful } = message;
    if (!steer) await this.prepareFiles(signal);
    const source = { checkout, folders: settings.folders, queries: editor.queries };
    const work = [
      this.syncContext(message, signal),
      unlessAborted(signal, () => readAttachments(attachments, source)),
      changes.noteForModel(running.state.turn?.id),
    ] as const;
    // After a failure too, nothing may still be loading the thread when the lock passes to the next task.
    await Promise.allSettled(work);
    const [{ loaded, plan, helpersLack }, attached, undone] = await Promise.all(work);
    if (!steer) await this.startRecording();

    const ofPlace = placement.notes;
    const ofPaths = checkout.copies.ownIn(text) !== text && typedPaths(checkout.root);
    const forModel = [...ofPlace, ofPaths, undone?.text, doubtful && SECOND_ATTEMPT].flatMap((note) =>
      note ? noteInput(note) : [],
    );
    if (trigger) forModel.push(triggerInput(trigger));
    const own = [...(text ? [textInput(text)] : []), ...attached.inputs, ...forModel];
    const tooLong = messageTooLong(
      own.reduce((sum, input) => sum + ("text" in input ? input.text.length : 0), 0),
    );
    if (tooLong) throw new Error(tooLong);

    const synced = {
      ...plan.summary,
      warnings: [...new Set([...plan.summary.warnings, ...attached.warnings])],
    };
    const noteworthy = synced.changes.length + synced.warnings.length + helpersLack.length > 0;
    return {
      loaded,
      params: {
        threadId: loaded.threadId,
        clientUserMessageId: id,
        input: [...own, ...plan.inputs],
        additionalContext: { ...plan.additionalContext, ...loaded.notes },
      },
      commit: (turnId) =>
        Promise.all([
          placement.told(ofPlace),
          undone?.commit(turnId),
          noteworthy && notes.add(turnId, { synced: { [id]: synced }, helpersLack }),
        ]),
    };
  }

  /** `helpersLack` names the instruction files that the reviewer will go without. */
  async forReview(signal: AbortSignal): Promise<{ loaded: Loaded; helpersLack: string[] }> {
    const { key, checkout, loader, consent, settings, identity } = this.needs;
    await this.prepareFiles(signal);
    const { loaded, snapshot } = await loader.ensure({ forReview: true, signal });
    await consent.require(checkout.config.rules, settings.access, `review in ${key}`);
    await Promise.all([identity.claim(loaded.threadId), this.startRecording()]);
    return { loaded, helpersLack: lackedBy("review", snapshot, loaded.context) };
  }

  private async syncContext(message: Message, signal: AbortSignal) {
    const { checkout, loader, consent, settings, context, identity, running, pendingUpdates } = this.needs;
    const { loaded, snapshot } = await loader.ensure({ content: message, signal });
    signal.throwIfAborted();
    if (!message.steer) await consent.require(checkout.config.rules, settings.access, message.id);
    // If Codex or another client has begun a turn meanwhile, the message joins it, and Codex treats that as a steer.
    const delivery = message.steer || running.state.turn ? "steer" : "turn";
    const ahead = pendingUpdates.all.map(({ id }) => id);
    const [plan] = await Promise.all([
      context.plan(snapshot, { loaded: loaded.context, delivery, messageId: message.id, ahead }),
      identity.claim(loaded.threadId),
    ]);
    return { loaded, plan, helpersLack: lackedBy("subAgent", snapshot, loaded.context) };
  }

  private async prepareFiles(signal: AbortSignal): Promise<void> {
    const { placement, editor, settings } = this.needs;
    await placement.ready(signal);
    await unlessAborted(signal, () => editor.saveBeforeTurn(settings.folders));
  }

  private startRecording(): Promise<void> {
    const { changes, loader, settings } = this.needs;
    return changes.beforeTurn(turnSetup(loader, settings));
  }
}
