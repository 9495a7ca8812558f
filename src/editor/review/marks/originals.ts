import * as vscode from "vscode";
import { withOldLines } from "../../../changes";
import { BOM } from "../../../context";
import { schemes } from "../../shared/schemes";
import { registerReadOnlyFiles } from "../readOnlyFiles";
import type { MarkedFiles } from "./files";

const NOTHING = "nothing";
const TYPING_PAUSE_MS = 30;

export const originalUri = (file: vscode.Uri): vscode.Uri => file.with({ scheme: schemes.original });

/** An empty document under a file's name, for the side of a diff on which there is no file. */
export const absentUri = (file: vscode.Uri): vscode.Uri => originalUri(file).with({ query: NOTHING });

export const originalText = async (files: MarkedFiles, document: vscode.TextDocument): Promise<string> =>
  withOldLines(document.getText(), await files.hunksOf(document));

/**
 * Each marked document as it would be without its unreviewed changes. It follows the user's typing and each Keep, so
 * a comparison with it shows only what is left to review.
 */
export function registerOriginals(files: MarkedFiles): vscode.Disposable {
  const changed = new vscode.EventEmitter<vscode.Uri[]>();
  let timer: NodeJS.Timeout | undefined;
  const open = () => vscode.workspace.textDocuments.filter(({ uri }) => uri.scheme === schemes.original);
  const refreshSoon = () => {
    timer ??= setTimeout(() => {
      timer = undefined;
      changed.fire(open().map(({ uri }) => uri));
    }, TYPING_PAUSE_MS);
  };

  async function textOf(uri: vscode.Uri): Promise<string> {
    if (uri.query === NOTHING) return "";
    const document = await vscode.workspace
      .openTextDocument(uri.with({ scheme: "file" }))
      .then(undefined, () => undefined);
    return document ? originalText(files, document) : "";
  }

  return vscode.Disposable.from(
    changed,
    new vscode.Disposable(() => clearTimeout(timer)),
    registerReadOnlyFiles(
      schemes.original,
      // The BOM makes VS Code read the text as UTF-8, whatever `files.encoding` says.
      async (uri) => Buffer.from(BOM + (await textOf(uri))),
      changed.event,
    ),
    // After a reload, the marks can arrive between the reading of a restored diff and its opening.
    vscode.workspace.onDidOpenTextDocument(({ uri }) => uri.scheme === schemes.original && refreshSoon()),
    files.onDidChange(refreshSoon),
    vscode.workspace.onDidChangeTextDocument(({ document }) => {
      if (document.uri.scheme === "file" && open().some(({ uri }) => uri.path === document.uri.path)) {
        refreshSoon();
      }
    }),
  );
}
