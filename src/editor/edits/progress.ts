import * as vscode from "vscode";
import { locateAnchor } from "../../changes";
import { rangeOf } from "../shared/lines";
import type { Edit } from "./edit";

const faces = {
  running: "$(loading~spin)\u00a0Codex is editing…",
  waiting: "$(bell-dot)\u00a0Codex is waiting for you",
  stopping: "$(loading~spin)\u00a0Stopping…",
  ended: "$(comment-discussion)\u00a0Continue in Chat",
};

/** Shows each edit at its lines: how it goes, and afterwards the way into its thread. */
export class Progress implements vscode.CodeLensProvider, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeCodeLenses = this.changed.event;
  private readonly highlight = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor("editor.rangeHighlightBackground"),
    borderColor: new vscode.ThemeColor("progressBar.background"),
    borderStyle: "solid",
    borderWidth: "0 0 0 2px",
    overviewRulerColor: new vscode.ThemeColor("progressBar.background"),
  });
  private readonly subscriptions = vscode.Disposable.from(
    this.changed,
    this.highlight,
    vscode.languages.registerCodeLensProvider({ scheme: "file" }, this),
    vscode.window.onDidChangeVisibleTextEditors(() => this.edits.length > 0 && this.decorate()),
  );

  constructor(private readonly edits: readonly Edit[]) {}

  draw(): void {
    if (this.edits.length === 0) return;
    this.changed.fire();
    this.decorate();
    const isEditing = this.edits.some(({ state }) => state !== "ended");
    void vscode.commands.executeCommand("setContext", "codexThreads.editing", isEditing);
    void vscode.commands.executeCommand("setContext", "codexThreads.hasEdits", true);
  }

  provideCodeLenses(document: vscode.TextDocument): vscode.CodeLens[] {
    return this.in(document, (edit) => edit.state !== "ended" || edit.isUnreviewed).flatMap(
      ({ edit, range }) => {
        const lens = (title: string, name: string, tooltip: string) =>
          new vscode.CodeLens(range, {
            title,
            tooltip,
            command: `codexThreads.${name}`,
            arguments: [edit.id],
          });
        const canCancel = edit.state === "running" || edit.state === "waiting";
        return [
          lens(faces[edit.state], "continueEdit", "Show this edit's thread in the chat"),
          ...(canCancel ? [lens("Cancel", "cancelEdit", "Stop this edit")] : []),
        ];
      },
    );
  }

  in(
    document: vscode.TextDocument,
    isWanted: (edit: Edit) => boolean,
  ): { edit: Edit; range: vscode.Range }[] {
    return this.edits
      .filter((edit) => edit.needs.uri.toString() === document.uri.toString() && isWanted(edit))
      .map((edit) => ({
        edit,
        range: rangeOf(document, locateAnchor(edit.needs.anchor, document.getText())),
      }));
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private decorate(): void {
    for (const editor of vscode.window.visibleTextEditors) {
      editor.setDecorations(
        this.highlight,
        this.in(editor.document, ({ state }) => state !== "ended").map(({ range }) => range),
      );
    }
  }
}
