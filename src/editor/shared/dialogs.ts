import * as vscode from "vscode";
import { errorMessage } from "../../base/errors";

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

export const showInfo = (message: string, ...actions: string[]): Thenable<string | undefined> =>
  vscode.window.showInformationMessage(inert(message), ...actions);

export const withProgress = async <T>(title: string, work: () => Promise<T>): Promise<T> =>
  vscode.window.withProgress({ location: vscode.ProgressLocation.Window, title }, work);

/** Quick picks and CodeLenses draw `$(name)` as an icon, which would hide part of a command or a name. */
export const iconless = (text: string) => text.replaceAll("$(", "$\u200b(");

/** A quick pick item that shows foreign text exactly as it is. `item` is the original. */
export const verbatim = <Item extends vscode.QuickPickItem>(item: Item) => ({
  label: iconless(item.label),
  description: item.description && iconless(item.description),
  detail: item.detail && iconless(item.detail),
  iconPath: item.iconPath,
  picked: item.picked,
  alwaysShow: item.alwaysShow,
  item,
});

export async function pick<Item extends vscode.QuickPickItem>(
  items: Item[] | Promise<Item[]>,
  options: vscode.QuickPickOptions,
): Promise<Item | undefined> {
  const shown = Promise.resolve(items).then((all) => all.map(verbatim));
  return (await vscode.window.showQuickPick(shown, options))?.item;
}

/**
 * Resolves with what `read` makes of the typed text, or undefined if the user gives up. What it throws shows in the
 * box, but only after Enter, since half of a good answer is a bad one.
 */
export function askFor<T>(
  options: Partial<Pick<vscode.InputBox, "title" | "prompt" | "placeholder" | "value" | "password">>,
  read: (text: string) => T,
): Promise<T | undefined> {
  const box = Object.assign(vscode.window.createInputBox(), options, { ignoreFocusOut: true });
  box.onDidChangeValue(() => (box.validationMessage = undefined));
  box.show();
  return new Promise<T | undefined>((resolve) => {
    box.onDidAccept(() => {
      try {
        resolve(read(box.value));
      } catch (error) {
        box.validationMessage = errorMessage(error);
      }
    });
    box.onDidHide(() => resolve(undefined));
  }).finally(() => box.dispose());
}

/** A few lines for the detail of a dialog. */
export function shortList(lines: string[], shown = 10): string {
  const more = lines.length > shown ? [`and ${lines.length - shown} more`] : [];
  return [...lines.slice(0, shown), ...more].join("\n");
}
