import type * as vscode from "vscode";
import { App } from "./editor/app";
import { registerCommands } from "./editor/commands";
import { offerFixes } from "./editor/context/fixes";
import { publishContextKeys } from "./editor/contextKeys";
import { Attention } from "./editor/threads/attention";

let app: App | undefined;

export function activate(context: vscode.ExtensionContext): void {
  app = new App(context);
  context.subscriptions.push(
    ...registerCommands(app),
    new Attention(app),
    publishContextKeys(app),
    offerFixes(),
  );
}

export async function deactivate(): Promise<void> {
  await app?.dispose();
}
