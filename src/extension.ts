import type * as vscode from "vscode";
import { startApp } from "./editor/app";

let shutDown: (() => Promise<unknown>) | undefined;

export function activate(context: vscode.ExtensionContext): void {
  shutDown = startApp(context);
}

export async function deactivate(): Promise<void> {
  await shutDown?.();
}
