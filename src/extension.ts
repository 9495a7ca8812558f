import type * as vscode from "vscode";
import { App } from "./editor/app";
import { Attention } from "./editor/attention";
import { registerCommands } from "./editor/commands";
import { publishContextKeys } from "./editor/contextKeys";
import { offerFixes } from "./editor/fixes";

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
