import { stripVTControlCharacters } from "node:util";
import * as vscode from "vscode";
import type { Matches } from "../../messages/actions";
import { fork, requireRewindable, rewind } from "../../threads/lifecycle";
import type { Thread } from "../../threads/thread";
import { toMarkdown } from "../../threads/transcript/markdownExport";
import { ROWS_PER_STEP } from "../../threads/transcript/viewport";
import { returningFocus } from "../chat/focus";
import { openLink } from "../chat/links";
import { unlessUnderWay } from "../shared/doubleClicks";
import type { Target } from "../target";
import type { Handlers } from "./handlers";

const MAX_MATCHES = 1000;
const searched = new Set(["user", "agent", "plan", "review"]);

async function find({ timeline }: Thread, query: string): Promise<Matches> {
  const sought = query.toLowerCase();
  const rows = await timeline.loadUntil();
  const found = rows.filter(
    (row) => searched.has(row.kind) && "text" in row && row.text.toLowerCase().includes(sought),
  );
  return { rowIds: found.slice(-MAX_MATCHES).map(({ id }) => id), capped: found.length > MAX_MATCHES };
}

const rewinds = [
  {
    label: "Conversation and files",
    detail: "Drop this message and all after it, and undo what those turns changed.",
    conversation: true,
    files: true,
  },
  {
    label: "Conversation only",
    detail: "Drop this message and all after it. The files stay as they are.",
    conversation: true,
    files: false,
  },
  {
    label: "Files only",
    detail: "Undo what this turn and all after it changed. The conversation stays.",
    conversation: false,
    files: true,
  },
];

async function editMessage({ app, chat, thread }: Target, turnId: string): Promise<void> {
  const message = thread.timeline.transcript.rows.find((row) => row.turnId === turnId && row.kind === "user");
  if (message?.kind !== "user") return;
  const covered = thread.changes.hasCheckpoint(turnId);
  const choice = await vscode.window.showQuickPick(
    rewinds.filter(({ files }) => covered || !files),
    {
      title: "Rewind to this message",
      placeHolder: covered
        ? undefined
        : "There is no checkpoint of this turn, so its files cannot be taken back",
    },
  );
  if (!choice) return;
  if (choice.conversation) await requireRewindable(thread);
  if (choice.files && !(await app.review.undoFrom(thread.changes, turnId))) {
    if (choice.conversation) {
      throw new Error("The conversation is as it was, since not all of its changes were undone.");
    }
    return;
  }

  thread.draft.restore(message.text, await thread.timeline.attachmentsOf(message.id));
  if (choice.conversation) await rewind(thread, turnId);
  await chat.reveal();
}

export const transcriptActions = {
  scroll: async ({ chat: { viewport }, thread: { timeline } }, { to }) => {
    if (to === "end") return viewport.followEnd(timeline.transcript);
    viewport.move(timeline.transcript, to === "later" ? ROWS_PER_STEP : 0);
    if (to !== "earlier") return;
    if (viewport.read(timeline.transcript).start < ROWS_PER_STEP) await timeline.loadEarlier();
    viewport.move(timeline.transcript, -ROWS_PER_STEP);
  },
  find: ({ thread }, { query }) => find(thread, query),
  reveal: ({ chat, thread }, { id }) => chat.viewport.reveal(thread.timeline.transcript, id),
  keepAll: ({ thread }) => thread.session.checkout.changes.marks.keep(thread.changes.unreviewed),
  openLink: (target, { href }) => openLink(target, href),
  openWhole: async ({ app, thread }, { id }) => {
    const isDiff = thread.timeline.transcript.get(id)?.kind === "fileChange";
    await app.documents.show(
      isDiff ? "Change.diff" : "Output.log",
      stripVTControlCharacters(await thread.timeline.whole(id)),
    );
  },
  openAgent: async ({ app, thread: { timeline } }, { id }) => {
    const row = timeline.transcript.get(id);
    if (row?.kind !== "note" || !row.agentId) return;
    await app.documents.show(
      "Sub-agent.md",
      toMarkdown("A sub-agent's work", await timeline.rowsOfAgent(row.agentId)),
    );
  },
  copy: (_, { text }) => vscode.env.clipboard.writeText(text),
  insert: async (_, { text }) => {
    const editor = vscode.window.activeTextEditor ?? vscode.window.visibleTextEditors[0];
    if (!editor) throw new Error("There is no editor to insert into. Open a file and place the cursor.");
    const inserted = await editor.edit((edit) =>
      editor.selections.forEach((selection) => edit.replace(selection, text)),
    );
    if (!inserted) throw new Error("That editor is read-only. Place the cursor in a file.");
    await vscode.window.showTextDocument(editor.document, editor.viewColumn);
  },
  turn: async (target, { turnId, action, path }) => {
    const { app, chat, thread } = target;
    if (action === "edit") await returningFocus(chat, () => editMessage(target, turnId));
    else if (action === "fork") {
      await unlessUnderWay(thread, "fork", async () =>
        chat.open({ session: thread.session, key: await fork(thread, turnId) }),
      );
    } else if (action === "review") await app.review.review(thread.changes, turnId, path);
    else await app.review[action](thread.changes, turnId);
  },
} satisfies Partial<Handlers>;
