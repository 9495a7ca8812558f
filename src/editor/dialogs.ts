import * as vscode from "vscode";

export async function confirm(question: string, detail: string, action: string): Promise<boolean> {
  return (await vscode.window.showWarningMessage(question, { modal: true, detail }, action)) === action;
}

/** Notifications turn `[text](command:…)` into a link, and much of what we quote is not ours. */
export const inert = (text: string) => text.replaceAll("](", "]\u200b(");

export function showFailure(message: string): void {
  void vscode.window.showErrorMessage(inert(message));
}
