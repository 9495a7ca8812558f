import * as vscode from "vscode";
import type { ThreadCommands } from "../chat/feature";
import { maySend } from "../shared/maySend";
import { underRealFolder } from "../shared/paths";
import { attachImageFile, attachPath, attachSelection } from "./attachments";

/** The Explorer passes the clicked resource and all selected ones. The palette passes nothing. */
function filesOf(clicked: unknown, selected: unknown): vscode.Uri[] {
  const given: unknown[] = Array.isArray(selected)
    ? selected
    : [clicked ?? vscode.window.activeTextEditor?.document.uri];
  const files = given.filter((uri) => uri instanceof vscode.Uri).filter(({ scheme }) => scheme === "file");
  if (!files.length) throw new Error("There is no saved file here. Open one, or pick it in the Explorer.");
  return files;
}

export const attachCommands = {
  async addSelection({ chat, thread }) {
    await attachSelection(thread);
    await chat.reveal();
  },
  async addFile({ chat, thread }, clicked, selected) {
    for (const { fsPath } of filesOf(clicked, selected)) await attachPath(thread, fsPath);
    await chat.reveal();
  },
  async pinFile({ chat, thread }, clicked, selected) {
    for (const uri of filesOf(clicked, selected)) {
      const file = underRealFolder(uri);
      if (await maySend(thread, file)) await thread.context.pin(file);
    }
    await chat.reveal("inspector");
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
} satisfies ThreadCommands;
