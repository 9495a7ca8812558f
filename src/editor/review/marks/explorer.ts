import * as vscode from "vscode";
import { uriOf } from "../../shared/paths";
import type { MarkedFiles } from "./files";

/** It has no colour, so that Git's stays. */
const unreviewed = new vscode.FileDecoration("◆", "Unreviewed changes by Codex");
unreviewed.propagate = true;

/** Marks unreviewed files in the Explorer and on tabs. */
export function markInExplorer(files: MarkedFiles): vscode.Disposable {
  const changed = new vscode.EventEmitter<vscode.Uri[]>();
  let marked = new Map<string, vscode.Uri>();
  return vscode.Disposable.from(
    changed,
    vscode.window.registerFileDecorationProvider({
      onDidChangeFileDecorations: changed.event,
      provideFileDecoration: (uri) => (marked.has(uri.toString()) ? unreviewed : undefined),
    }),
    files.onDidChange(() => {
      const before = marked;
      marked = new Map(files.all.map(({ mark }) => uriOf(mark.path)).map((uri) => [uri.toString(), uri]));
      // A folder shows the mark of a file inside it only if VS Code has been told of that very file.
      const news = [...before, ...marked].filter(([key]) => before.has(key) !== marked.has(key));
      if (news.length > 0) changed.fire(news.map(([, uri]) => uri));
    }),
  );
}
