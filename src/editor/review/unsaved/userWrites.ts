import * as vscode from "vscode";
import { realLocation, realPath } from "../../../base/paths";
import { type EditorListener } from "../../../changes";
import { pathOf } from "../../shared/paths";

export interface WriteReports {
  /** Call it as the save of a text document begins, and hold that up for the result. */
  willSave(uri: vscode.Uri): Promise<void>;
  dispose(): void;
}

/**
 * Tells a turn's recording what the user writes through the editor or runs in its terminal, so that it is not
 * taken for Codex's work. It also reports when the file of an open document changes on disk.
 */
export function reportWrites(
  listener: EditorListener,
  onWorktreeChange: vscode.Event<vscode.Uri>,
): WriteReports {
  const pending = new Map<string, ReturnType<EditorListener["userWrites"]>>();
  const pathsOf = (uris: readonly vscode.Uri[]) =>
    uris.flatMap(({ fsPath }) => [realPath(fsPath), realLocation(fsPath)]);

  const will = async (uris: readonly vscode.Uri[]) => {
    const begun = listener.userWrites(pathsOf(uris));
    pending.set(uris.join(), begun);
    await begun;
  };
  const did = async (uris: readonly vscode.Uri[]) => {
    // "Save without Formatting" gives no notice beforehand.
    const begun = pending.get(uris.join()) ?? listener.userWrites(pathsOf(uris), true);
    pending.delete(uris.join());
    const finish = await begun;
    await finish();
  };
  const renamed = ({ files }: vscode.FileRenameEvent) =>
    files.flatMap(({ oldUri, newUri }) => [oldUri, newUri]);

  const { workspace, window } = vscode;
  const running = new WeakMap<vscode.TerminalShellExecution, () => void>();
  const watcher = workspace.createFileSystemWatcher("**/*", false, false, true);
  const changed = ({ path }: vscode.Uri) => {
    const document = workspace.textDocuments.find(({ uri }) => uri.path === path && uri.scheme === "file");
    const file = document && pathOf(document);
    if (file) listener.diskChanged(file);
  };
  const subscriptions = vscode.Disposable.from(
    watcher,
    watcher.onDidCreate(changed),
    watcher.onDidChange(changed),
    onWorktreeChange(changed),
    window.onDidStartTerminalShellExecution(({ execution }) => running.set(execution, listener.userRuns())),
    window.onDidEndTerminalShellExecution(({ execution }) => running.get(execution)?.()),
    workspace.onDidSaveTextDocument(({ uri }) => did([uri])),
    workspace.onWillSaveNotebookDocument((event) => event.waitUntil(will([event.notebook.uri]))),
    workspace.onDidSaveNotebookDocument(({ uri }) => did([uri])),
    workspace.onWillCreateFiles((event) => event.waitUntil(will(event.files))),
    workspace.onDidCreateFiles(({ files }) => did(files)),
    workspace.onWillDeleteFiles((event) => event.waitUntil(will(event.files))),
    workspace.onDidDeleteFiles(({ files }) => did(files)),
    workspace.onWillRenameFiles((event) => event.waitUntil(will(renamed(event)))),
    workspace.onDidRenameFiles((event) => did(renamed(event))),
  );
  return { willSave: (uri) => will([uri]), dispose: () => void subscriptions.dispose() };
}
