import * as vscode from "vscode";
import { plural } from "../../../messages/words";
import { rangeOf } from "../../shared/lines";
import type { MarkedFiles } from "./files";

const color = (id: string) => new vscode.ThemeColor(id);

const lineStyle = (ruler: string, style: vscode.DecorationRenderOptions) =>
  vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    borderStyle: "dashed",
    overviewRulerColor: color(ruler),
    overviewRulerLane: vscode.OverviewRulerLane.Left,
    ...style,
  });

/** Draws unreviewed hunks in the ordinary editor, each with its actions above it. */
export class MarkView implements vscode.CodeLensProvider, vscode.Disposable {
  readonly onDidChangeCodeLenses: vscode.Event<void>;
  /** As in the diff editor: a tint in ordinary themes, and in high-contrast ones a border. */
  private readonly written = lineStyle("editorOverviewRuler.addedForeground", {
    backgroundColor: color("diffEditor.insertedLineBackground"),
    borderColor: color("diffEditor.insertedTextBorder"),
    borderWidth: "1px",
  });
  private readonly removed = lineStyle("editorOverviewRuler.deletedForeground", {
    borderColor: color("editorGutter.deletedBackground"),
    borderWidth: "1px 0 0 0",
  });
  private readonly subscriptions: vscode.Disposable;
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly files: MarkedFiles) {
    this.onDidChangeCodeLenses = files.onDidChange;
    this.subscriptions = vscode.Disposable.from(
      this.written,
      this.removed,
      vscode.languages.registerCodeLensProvider({ scheme: "file" }, this),
      files.onDidChange(() => this.drawSoon()),
      vscode.window.onDidChangeVisibleTextEditors(() => this.drawSoon()),
      vscode.workspace.onDidChangeTextDocument(({ document }) => files.of(document) && this.drawSoon()),
    );
  }

  async provideCodeLenses(document: vscode.TextDocument): Promise<vscode.CodeLens[]> {
    const version = this.files.of(document)?.mark.after;
    return (await this.files.hunksOf(document)).flatMap((hunk, index, hunks) => {
      const range = rangeOf(document, hunk.lines);
      const lens = (title: string, name: string, tooltip: string) =>
        new vscode.CodeLens(range, {
          title,
          tooltip,
          command: `codexThreads.${name}`,
          arguments: [document.uri, hunk.key, version],
        });
      const old = plural(hunk.oldLines.length, hunk.lines[0] === hunk.lines[1] ? "removed line" : "old line");
      return [
        lens("$(check)\u00a0Keep", "keepHunk", "Keep this change by Codex"),
        lens("$(discard)\u00a0Undo", "undoHunk", "Undo this change by Codex"),
        ...(hunk.oldLines.length > 0
          ? [lens(`Show ${old}`, "showOldLines", "Show what was here before")]
          : []),
        ...(hunks.length > 1
          ? [new vscode.CodeLens(range, { title: `${index + 1} of ${hunks.length}`, command: "" })]
          : []),
      ];
    });
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.subscriptions.dispose();
  }

  /** Between draws, VS Code moves the decorations along with the text. */
  private drawSoon(): void {
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      void this.draw();
    }, 80);
  }

  private async draw(): Promise<void> {
    for (const editor of vscode.window.visibleTextEditors) {
      const hunks = await this.files.hunksOf(editor.document);
      const ranges = (empty: boolean) =>
        hunks
          .filter(({ lines }) => (lines[0] === lines[1]) === empty)
          .map((hunk) => rangeOf(editor.document, hunk.lines));
      editor.setDecorations(this.written, ranges(false));
      editor.setDecorations(this.removed, ranges(true));
    }
  }
}
