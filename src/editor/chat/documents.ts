import * as vscode from "vscode";

const SCHEME = "codex-threads-output";

/** Read-only documents for text that is too long for the panel. */
export class Documents implements vscode.Disposable {
  private readonly texts = new Map<string, string>();
  private count = 0;
  private readonly subscriptions = vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      provideTextDocumentContent: (uri) => this.texts.get(uri.query),
    }),
    vscode.workspace.onDidCloseTextDocument(
      ({ uri }) => uri.scheme === SCHEME && this.texts.delete(uri.query),
    ),
  );

  async show(name: string, text: string): Promise<void> {
    const query = String(++this.count);
    this.texts.set(query, text);
    await vscode.window.showTextDocument(vscode.Uri.from({ scheme: SCHEME, path: `/${name}`, query }));
  }

  dispose(): void {
    this.subscriptions.dispose();
  }
}
