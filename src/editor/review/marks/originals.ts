import * as vscode from "vscode";
import { withOldLines } from "../../../changes";
import { schemes } from "../../shared/schemes";
import type { MarkedFiles } from "./files";

const NOTHING = "nothing";
const TYPING_PAUSE_MS = 30;

export const originalUri = (file: vscode.Uri): vscode.Uri => file.with({ scheme: schemes.original });

/** An empty document under a file's name, for the side of a diff on which there is no file. */
export const absentUri = (file: vscode.Uri): vscode.Uri => originalUri(file).with({ query: NOTHING });

/**
 * Each marked document as it would be without its unreviewed changes. It follows the user's typing and each Keep, so
 * a comparison with it shows only what is left to review.
 */
export function registerOriginals(files: MarkedFiles): vscode.Disposable {
  const changed = new vscode.EventEmitter<vscode.Uri>();
  let timer: NodeJS.Timeout | undefined;
  const open = () => vscode.workspace.textDocuments.filter(({ uri }) => uri.scheme === schemes.original);
  const refreshSoon = () => {
    timer ??= setTimeout(() => {
      timer = undefined;
      for (const { uri } of open()) changed.fire(uri);
    }, TYPING_PAUSE_MS);
  };

  async function provideTextDocumentContent(uri: vscode.Uri): Promise<string> {
    if (uri.query === NOTHING) return "";
    const document = await vscode.workspace
      .openTextDocument(uri.with({ scheme: "file" }))
      .then(undefined, () => undefined);
    return document ? withOldLines(document.getText(), await files.hunksOf(document)) : "";
  }

  return vscode.Disposable.from(
    changed,
    new vscode.Disposable(() => clearTimeout(timer)),
    vscode.workspace.registerTextDocumentContentProvider(schemes.original, {
      onDidChange: changed.event,
      provideTextDocumentContent,
    }),
    files.onDidChange(refreshSoon),
    vscode.workspace.onDidChangeTextDocument(({ document }) => {
      if (document.uri.scheme === "file" && open().some(({ uri }) => uri.path === document.uri.path)) {
        refreshSoon();
      }
    }),
  );
}
