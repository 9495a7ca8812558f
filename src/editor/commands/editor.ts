import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import type { Attachment } from "../../threads/composer/attachment";
import { currentPlace } from "../chat/chat";
import {
  attachImageFile,
  attachPath,
  attachSelection,
  excerpt,
  maySend,
  selectionExcerpt,
} from "../context/attachments";
import { Faults, faultsAtCursor } from "../context/fixes";
import { underRealFolder } from "../shared/paths";
import type { Target } from "../target";
import type { ThreadCommand } from "./types";

const LINES_AROUND_FAULT = 10;

/** The Explorer passes the clicked resource and all selected ones. The palette passes nothing. */
function filesOf(clicked: unknown, selected: unknown): vscode.Uri[] {
  const given: unknown[] = Array.isArray(selected)
    ? selected
    : [clicked ?? vscode.window.activeTextEditor?.document.uri];
  const files = given.filter((uri) => uri instanceof vscode.Uri).filter(({ scheme }) => scheme === "file");
  if (!files.length) throw new Error("There is no saved file here. Open one, or pick it in the Explorer.");
  return files;
}

/** Asks in a thread that may change the file: this one, or else the current one of the file's folder. */
async function askAbout(
  target: Target,
  uri: vscode.Uri | undefined,
  text: string,
  attach: (target: Target) => Promise<(Omit<Attachment, "id"> | undefined)[]>,
) {
  const session = target.app.sessions.holding(uri);
  const place =
    !session || target.thread.folders.includes(session.folder) ? target.thread : currentPlace(session);
  await place.session.threads.use(place.key, async (thread) => {
    const attached = await attach({ ...target, thread });
    if (!attached.every((each) => each !== undefined)) return;
    await target.chat.open(place);
    await target.chat.revealLatest();
    await thread.courier.send(
      text,
      attached.map((each) => ({ ...each, id: randomUUID() })),
      false,
    );
  });
}

export const editorCommands = {
  async addSelection(target) {
    await attachSelection(target);
    await target.chat.reveal();
  },
  async addFile(target, clicked, selected) {
    for (const { fsPath } of filesOf(clicked, selected)) await attachPath(target, fsPath);
    await target.chat.reveal();
  },
  async pinFile(target, clicked, selected) {
    for (const uri of filesOf(clicked, selected)) {
      const file = underRealFolder(uri);
      if (await maySend(target, file)) await target.thread.context.pin(file);
    }
    target.thread.readiness.refreshSoon();
    await target.chat.reveal("inspector");
  },
  async attachImage({ chat, thread }) {
    const picked = await vscode.window.showOpenDialog({
      title: "Attach images",
      canSelectMany: true,
      filters: { Images: ["png", "jpg", "jpeg", "gif", "webp"] },
    });
    for (const { fsPath } of picked ?? []) await attachImageFile(thread, fsPath);
    await chat.reveal();
  },

  explain: (target) =>
    askAbout(target, vscode.window.activeTextEditor?.document.uri, "Explain this code.", async (asked) => [
      await selectionExcerpt(asked),
    ]),
  fix(target, argument) {
    const faults = argument instanceof Faults ? argument : faultsAtCursor();
    const first = faults?.diagnostics[0];
    if (!faults || !first) throw new Error("There is no error or warning at the cursor.");
    const { document, diagnostics } = faults;
    const { start, end } = first.range;
    const around = new vscode.Range(
      Math.max(0, start.line - LINES_AROUND_FAULT),
      0,
      end.line + LINES_AROUND_FAULT + 1,
      0,
    );
    const text = diagnostics
      .map(({ range, message }) => `Line ${range.start.line + 1}: ${message}`)
      .join("\n");
    return askAbout(target, document.uri, "Fix this problem.", async (asked) => [
      await excerpt(asked, document, document.validateRange(around)),
      { kind: "problems", label: first.message.split("\n")[0]?.slice(0, 80) ?? "", text },
    ]);
  },
} satisfies Record<string, ThreadCommand>;
