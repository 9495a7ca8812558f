import * as vscode from "vscode";
import { realPath } from "../../../base/paths";
import { plural } from "../../../messages/words";
import { uriOf } from "../../shared/paths";
import { fileInReviewDiff, readCursor } from "./cursor";
import type { MarkedFiles } from "./files";

const REDRAW_MS = 50;

/** Says how far a review has come: in the status bar, and in the context keys that put its buttons in title bars. */
export function showPosition(files: MarkedFiles): vscode.Disposable {
  const item = vscode.window.createStatusBarItem(
    "codexThreads.review",
    vscode.StatusBarAlignment.Right,
    1000,
  );
  Object.assign(item, {
    name: "Codex Threads Review",
    command: "codexThreads.nextHunk",
    tooltip: "Go to the next change",
  });
  const published = new Map<string, string>();
  let timer: NodeJS.Timeout | undefined;

  async function draw(): Promise<void> {
    const cursor = files.isEmpty ? undefined : await readCursor(files);
    const isMarked = !!files.at(cursor?.path);
    if (cursor && isMarked) {
      const { index, hunks } = cursor;
      const count =
        index >= 0 ? `Change ${index + 1} of ${hunks.length}` : plural(hunks.length || 1, "change");
      const threads = new Set(files.at(cursor.path)?.mark.changes.map(({ turn }) => turn.threads[0]));
      const whose = threads.size > 1 ? ` from ${threads.size} threads` : "";
      item.text = `$(diff) ${count} here${whose}, ${plural(files.beside(cursor.path).length, "file")} to review`;
      item.show();
    } else item.hide();

    const shown = vscode.window.tabGroups.all.flatMap(
      ({ activeTab }) => (activeTab && fileOf(activeTab)) ?? [],
    );
    // A menu's `resourcePath` is the one or the other, depending on whether the window is remote.
    const markedPaths = shown
      .filter((file) => files.at(file))
      .flatMap((file) => [uriOf(file).fsPath, uriOf(file).path]);
    const keys = {
      hasHunks: files.beside(cursor?.path).length > 0,
      fileHasHunks: isMarked,
      inReviewDiff: !!cursor?.diff,
      markedPaths,
    };
    for (const [key, value] of Object.entries(keys)) {
      if (published.get(key) === String(value)) continue;
      published.set(key, String(value));
      void vscode.commands.executeCommand("setContext", `codexThreads.${key}`, value);
    }
  }
  const drawSoon = () => {
    timer ??= setTimeout(() => {
      timer = undefined;
      void draw();
    }, REDRAW_MS);
  };

  return vscode.Disposable.from(
    item,
    new vscode.Disposable(() => clearTimeout(timer)),
    files.onDidChange(drawSoon),
    vscode.window.tabGroups.onDidChangeTabs(drawSoon),
    vscode.window.onDidChangeActiveTextEditor(drawSoon),
    vscode.window.onDidChangeTextEditorSelection(() => !files.isEmpty && drawSoon()),
    vscode.workspace.onDidChangeTextDocument(({ document }) => files.of(document) && drawSoon()),
  );
}

function fileOf(tab: vscode.Tab): string | undefined {
  const { input } = tab;
  const uri =
    input instanceof vscode.TabInputText
      ? input.uri
      : input instanceof vscode.TabInputTextDiff && input.modified;
  return fileInReviewDiff(tab) ?? (uri && uri.scheme === "file" ? realPath(uri.fsPath) : undefined);
}
