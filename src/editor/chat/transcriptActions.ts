import { stripVTControlCharacters } from "node:util";
import * as vscode from "vscode";
import { answerIn } from "../../messages/answer";
import { ROWS_PER_STEP } from "../../messages/limits";
import type { Chats } from "./chats";
import type { Documents } from "./documents";
import type { Actions, Target } from "./feature";
import { openImage, thumbnail } from "./images";
import { openLink } from "./links";
import { typeInTerminal } from "./terminal";

async function insertAtCursor(text: string): Promise<void> {
  const editor = vscode.window.activeTextEditor ?? vscode.window.visibleTextEditors[0];
  if (!editor) throw new Error("There is no editor to insert into. Open a file and place the cursor.");
  const inserted = await editor.edit((edit) =>
    editor.selections.forEach((selection) => edit.replace(selection, text)),
  );
  if (!inserted) throw new Error("That editor is read-only. Place the cursor in a file.");
  await vscode.window.showTextDocument(editor.document, editor.viewColumn);
}

/** A file must not replace the chat in an editor tab. */
const columnFor = ({ chat }: Target, { sideBar }: Pick<Chats, "sideBar">) =>
  chat === sideBar ? vscode.ViewColumn.Active : vscode.ViewColumn.Beside;

export const transcriptActions = (documents: Documents, chats: Pick<Chats, "sideBar">) =>
  ({
    scroll: async ({ chat: { viewport }, thread: { transcript } }, { to }) => {
      if (to === "end") return viewport.followEnd(transcript);
      if (to === "here") return viewport.stay(transcript);
      if (to === "back") {
        await transcript.loadUntil((rows) => viewport.startsIn(rows));
        return;
      }
      viewport.move(transcript, to === "later" ? ROWS_PER_STEP : 0);
      if (to === "later") return;
      if (viewport.read(transcript).start < ROWS_PER_STEP) await transcript.loadEarlier();
      // A whole page can vanish into a fold.
      await transcript.loadUntil(() => viewport.read(transcript).start > 0);
      viewport.move(transcript, -ROWS_PER_STEP);
    },
    fold: ({ chat, thread }, { turnId, open }) => chat.viewport.setFold(thread.transcript, turnId, open),
    lookAt: ({ chat, thread: { transcript } }, { id }) => {
      const row = transcript.get(id);
      if (row) chat.viewport.lookAt(transcript, row);
    },
    find: ({ thread }, { query }) => thread.transcript.find(query),
    reveal: ({ chat, thread: { transcript } }, { id }) => {
      const row = transcript.get(id);
      if (row) chat.viewport.reveal(transcript, row);
    },
    openLink: (target, { href }) => openLink(target, href, columnFor(target, chats)),
    thumbnail: (target, { image }) => thumbnail(target, image),
    openImage: (target, { image }) => openImage(target, image, columnFor(target, chats)),
    openWhole: async ({ thread: { transcript } }, { id }) => {
      const name = transcript.get(id)?.kind === "fileChange" ? "Change.diff" : "Output.log";
      await documents.show(name, stripVTControlCharacters(await transcript.whole(id)));
    },
    openAgent: async ({ thread: { transcript } }, { id }) => {
      const row = transcript.get(id);
      if (row?.kind === "note" && row.agentId) {
        await documents.show("Sub-agent.md", await transcript.agentMarkdown(row.agentId));
      }
    },
    copy: (_, { text }) => vscode.env.clipboard.writeText(text),
    copyAnswer: async ({ thread }, { turnId }) => {
      const rows = await thread.transcript.loadUntil(([first]) => first?.turnId !== turnId);
      const turn = rows.filter((row) => row.turnId === turnId);
      const answer = answerIn(turn.map((row) => thread.transcript.annotate(row)));
      await vscode.env.clipboard.writeText(answer.map(({ text }) => text).join("\n\n"));
    },
    insert: (_, { text }) => insertAtCursor(text),
    runInTerminal: ({ thread }, { text }) => typeInTerminal(text, thread.checkout.root),
  }) satisfies Partial<Actions>;
