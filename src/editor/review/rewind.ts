import * as vscode from "vscode";
import type { Thread } from "../../threads";
import { carryOut } from "./undoDialogs";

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

/** Resolves with whether anything was rewound. */
export async function askToRewind(thread: Thread, turnId: string): Promise<boolean> {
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
  if (!choice) return false;
  return thread.rewind(turnId, {
    conversation: choice.conversation,
    files: choice.files ? (undo) => carryOut("Undo", undo) : undefined,
  });
}
