import { randomUUID } from "node:crypto";
import type { QueueEdit } from "../../messages/actions";
import { mayBeDelivered, type Message, type Outbox } from "./outbox";

/** The message keeps its place, and neither it nor those behind it go until the edit is over. */
export function editInPlace(outbox: Outbox, message: Message, edit: QueueEdit): void {
  const { id, text, attachments, original } = message;
  if (!original) {
    if (edit.step !== "begin") return;
    // Under its old id, finding the first attempt in the thread would count the edited text as delivered.
    const newId = mayBeDelivered(message) ? randomUUID() : id;
    outbox.change(message, { id: newId, original: { id, text, attachments } });
  } else if (edit.step === "type") {
    outbox.change(message, { text: edit.text });
  } else if (edit.step === "detach") {
    outbox.change(message, { attachments: attachments.filter((each) => each.id !== edit.attachmentId) });
  } else if (edit.step !== "begin") {
    const unchanged = text === original.text && attachments.length === original.attachments.length;
    outbox.change(message, { ...((edit.step === "cancel" || unchanged) && original), original: undefined });
    if (!message.text.trim() && !message.attachments.length) outbox.discard(message.id);
  }
}
