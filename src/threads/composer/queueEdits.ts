import { randomUUID } from "node:crypto";
import type { QueueEdit } from "../../messages/actions";
import type { Message, Outbox } from "./outbox";

/** The message keeps its place, and neither it nor those behind it go until the edit is over. */
export function editInPlace(outbox: Outbox, message: Message, edit: QueueEdit): void {
  const { id, text, attachments, original } = message;
  if (!original) {
    if (edit.step !== "begin") return;
    message.original = { id, text, attachments };
    // Under its old id, finding the first attempt in the thread would count the edited text as delivered.
    if (message.doubtful) outbox.change(message, { id: randomUUID() });
  } else if (edit.step === "type") {
    outbox.change(message, { text: edit.text });
  } else if (edit.step === "detach") {
    outbox.change(message, { attachments: attachments.filter((each) => each.id !== edit.attachmentId) });
  } else if (edit.step !== "begin") {
    message.original = undefined;
    const unchanged = text === original.text && attachments.length === original.attachments.length;
    if (edit.step === "cancel" || unchanged) outbox.change(message, original);
    else if (!text.trim() && !attachments.length) outbox.remove(message.id);
  }
}
