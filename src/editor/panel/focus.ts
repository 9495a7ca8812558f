import * as vscode from "vscode";
import type { Chat } from "./chat";

/**
 * For work that asks in a quick pick or an input box. VS Code cannot tell that a webview had the focus, and gives
 * it to the editor afterwards, where the user's next message would be typed into a file.
 */
export async function returningFocus<T>(chat: Chat, work: () => Promise<T>): Promise<T> {
  const stay = { wanted: chat.focused };
  const wentElsewhere = vscode.Disposable.from(
    vscode.window.tabGroups.onDidChangeTabs(({ opened }) => (stay.wanted &&= opened.length === 0)),
    vscode.window.onDidChangeTextEditorSelection(
      ({ kind }) => (stay.wanted &&= kind !== vscode.TextEditorSelectionChangeKind.Mouse),
    ),
  );
  try {
    return await work();
  } finally {
    wentElsewhere.dispose();
    if (stay.wanted && chat.visible) await chat.focus();
  }
}
