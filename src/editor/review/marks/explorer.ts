import * as vscode from "vscode";
import { uriOf } from "../../shared/paths";
import type { MarkedFiles } from "./files";

/** It has no colour, so that Git's stays. */
const unreviewed = new vscode.FileDecoration("◆", "Unreviewed changes by Codex");
unreviewed.propagate = true;

/** Marks unreviewed files in the Explorer and on tabs. */
export function markInExplorer(files: MarkedFiles): vscode.Disposable {
  const changed = new vscode.EventEmitter<vscode.Uri[]>();
  /** By path, and the same URIs as text. */
  let [marked, keys] = [new Map<string, vscode.Uri>(), new Set<string>()];
  return vscode.Disposable.from(
    changed,
    vscode.window.registerFileDecorationProvider({
      onDidChangeFileDecorations: changed.event,
      provideFileDecoration: (uri) => (keys.has(uri.toString()) ? unreviewed : undefined),
    }),
    files.onDidChange(() => {
      const before = marked;
      marked = new Map(files.all.map(({ mark: { path } }) => [path, before.get(path) ?? uriOf(path)]));
      keys = new Set([...marked.values()].map(String));
      // A folder shows the mark of a file inside it only if VS Code has been told of that very file.
      const news = [...before, ...marked].filter(([path]) => before.has(path) !== marked.has(path));
      if (news.length > 0) changed.fire(news.map(([, uri]) => uri));
    }),
  );
}
