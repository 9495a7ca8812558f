import * as vscode from "vscode";

/** What we use of the API of VS Code's own Git extension. */
interface GitExtension {
  getAPI(version: 1): { state: "uninitialized" | "initialized"; onDidChangeState: vscode.Event<unknown> };
}

/** Resolves once VS Code has opened the window's Git repositories, or at once if it will open none. */
export async function gitHasStarted(): Promise<void> {
  try {
    const api = (await vscode.extensions.getExtension<GitExtension>("vscode.git")?.activate())?.getAPI(1);
    if (api?.state === "uninitialized") await new Promise((resolve) => api.onDidChangeState(resolve));
  } catch {
    // Git is switched off or not installed.
  }
}
