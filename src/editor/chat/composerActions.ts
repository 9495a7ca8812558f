import { messageTooLong } from "../../messages/limits";
import type { Row } from "../../messages/rows";
import type { Actions, Target } from "./feature";

const MAX_RECALLED = 50;
/** How far back the Up key reads, so that it answers at once in any thread. */
const RECALL_ROWS = 300;

const typed = (rows: readonly Row[]) => rows.flatMap((row) => (row.kind === "user" && row.text) || []);

async function recall({ session, thread }: Target): Promise<string[]> {
  const own = typed(await thread.transcript.loadUntil((rows) => rows.length >= RECALL_ROWS));
  // A new thread has no messages of its own, so it offers those of the threads that are still open.
  const texts = own.length ? own : session.threads.all.flatMap(({ transcript }) => typed(transcript.rows));
  return [...new Set(texts.reverse())].slice(0, MAX_RECALLED);
}

export const composerActions = {
  setDraft: ({ chat, thread }, args) => {
    const { text, seen } = chat.draft.received(args);
    thread.draft.setText(text, chat, seen);
  },
  restoreDraft: ({ thread }, { text }) => thread.draft.restore(text, []),
  detach: ({ thread }, { id }) => thread.draft.detach(id),
  removeEditorChip: ({ thread }, { id }) => thread.editor.remove(id),
  send: ({ chat, thread }, { text, seen, steer, editorChip }) => {
    const tooLong = messageTooLong(text.length);
    if (tooLong) throw new Error(tooLong);
    const fromEditor = thread.editor.attachments(editorChip);
    const attached = thread.draft.take(chat, chat.draft.received({ text, seen }).seen);
    if (!text.trim() && !attached.length) return;
    thread.submit({ text, attachments: [...attached, ...fromEditor], steer, origin: "user" });
  },
  reply: async ({ thread }, { text }) => {
    thread.submit({ text, steer: true, origin: "user" });
    await thread.queue.settled();
  },
  outbox: ({ thread: { queue } }, { id, action }) =>
    action === "send" ? queue.sendNow(id) : queue.discard(id),
  editQueued: ({ thread }, { id, edit }) => thread.queue.edit(id, edit),
  askSide: ({ thread }, { question }) => thread.side.ask(question),
  side: ({ thread }, { action }) => thread.side[action](),
  recall,
} satisfies Partial<Actions>;
