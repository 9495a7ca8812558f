import * as vscode from "vscode";

export async function confirm(question: string, detail: string, action: string): Promise<boolean> {
  return (await vscode.window.showWarningMessage(question, { modal: true, detail }, action)) === action;
}

/** Notifications turn `[text](command:…)` into a link, and much of what we quote is not ours. */
export const inert = (text: string) => text.replaceAll("](", "]\u200b(");

export function showFailure(message: string): void {
  void vscode.window.showErrorMessage(inert(message));
}

/** Resolves with the action that the user picks, if any. */
export const showWarning = (message: string, ...actions: string[]): Thenable<string | undefined> =>
  vscode.window.showWarningMessage(inert(message), ...actions);

/** A few lines for the detail of a dialog. */
export function shortList(lines: string[], shown = 10): string {
  const more = lines.length > shown ? [`and ${lines.length - shown} more`] : [];
  return [...lines.slice(0, shown), ...more].join("\n");
}
