import { homedir } from "node:os";
import path from "node:path";
import * as vscode from "vscode";
import { isInside } from "../../../base/paths";
import { worktreesDir } from "../../../checkout/worktree";

/**
 * The editor watches a file outside its folders only while that is on screen, and tells no extension. This watches
 * the open files of worktrees, which also has the editor read them again.
 */
export class WorktreeWatch implements vscode.Disposable {
  private readonly didChange = new vscode.EventEmitter<vscode.Uri>();
  readonly onChange = this.didChange.event;
  private readonly dir = worktreesDir(homedir());
  /** By directory. */
  private readonly watchers = new Map<string, vscode.Disposable>();
  private readonly subscriptions = vscode.Disposable.from(
    this.didChange,
    vscode.workspace.onDidOpenTextDocument(({ uri }) => this.concerns(uri) && this.update()),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => this.concerns(uri) && this.update()),
  );

  constructor() {
    this.update();
  }

  dispose(): void {
    vscode.Disposable.from(this.subscriptions, ...this.watchers.values()).dispose();
  }

  private concerns(uri: vscode.Uri): boolean {
    return (
      uri.scheme === "file" && isInside(this.dir, uri.fsPath) && !vscode.workspace.getWorkspaceFolder(uri)
    );
  }

  private update(): void {
    const open = vscode.workspace.textDocuments.filter(
      ({ uri, isClosed }) => !isClosed && this.concerns(uri),
    );
    const wanted = new Set(open.map(({ uri }) => path.dirname(uri.fsPath)));
    for (const [dir, watcher] of this.watchers) {
      if (wanted.delete(dir)) continue;
      watcher.dispose();
      this.watchers.delete(dir);
    }
    for (const dir of wanted) {
      const watcher = vscode.workspace.createFileSystemWatcher(new vscode.RelativePattern(dir, "*"));
      // The left side of a review's diff has the file's path too.
      const changed = (uri: vscode.Uri) => uri.scheme === "file" && this.didChange.fire(uri);
      watcher.onDidCreate(changed);
      watcher.onDidChange(changed);
      this.watchers.set(dir, watcher);
    }
  }
}
