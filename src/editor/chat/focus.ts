import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import type { Chat } from "./chat";

/** VS Code focuses a webview's outer frame at once, and its page 50 ms later. */
const HAND_OVER_MS = 400;

/**
 * For work that asks in a quick pick or an input box. VS Code cannot tell that a webview had the focus, and gives
 * it to the editor afterwards, where the user's next message would be typed into a file.
 */
export async function returningFocus<T>(chat: Chat, work: () => Promise<T>): Promise<T> {
  chat.wantsFocusBack = chat.focused;
  const wentElsewhere = vscode.Disposable.from(
    vscode.window.tabGroups.onDidChangeTabs(({ opened }) => (chat.wantsFocusBack &&= opened.length === 0)),
    vscode.window.onDidChangeTextEditorSelection(
      ({ kind }) => (chat.wantsFocusBack &&= kind !== vscode.TextEditorSelectionChangeKind.Mouse),
    ),
  );
  try {
    return await work();
  } finally {
    void refocus(chat).finally(() => void wentElsewhere.dispose());
  }
}

/** If VS Code hears late that the page lost the focus, it focuses only the outer frame. So we check, and try once more. */
async function refocus(chat: Chat): Promise<void> {
  const wanted = () => chat.wantsFocusBack && chat.visible;
  if (!wanted() || chat.focused) return;
  const { timesFocused } = chat;
  await chat.focus();
  await sleep(HAND_OVER_MS);
  if (wanted() && chat.timesFocused === timesFocused) await chat.focus();
}
