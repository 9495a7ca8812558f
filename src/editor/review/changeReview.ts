import * as vscode from "vscode";
import type { Log } from "../../base/log";
import type { Store } from "../../base/store";
import type { FolderChanges, Scope, ThreadChanges } from "../../changes";
import { registerCopies, showComparison, showComparisons } from "./copies";
import { registerMarkCommands } from "./markCommands";
import { MarkedFiles } from "./markedFiles";
import { MarkView } from "./markView";
import { Saving } from "./saving";
import { carryOut } from "./undoDialogs";
import { EditorBuffers } from "./unsaved/buffers";

const scopeOf = (turnId: string | undefined): Scope => (turnId ? { turn: turnId } : "thread");

/** Review and undo in the editor, with all of their dialogs. Without a turn's id, a method means the thread. */
export class ChangeReview implements vscode.Disposable {
  readonly buffers: EditorBuffers;
  private readonly folders = new Set<FolderChanges>();
  private readonly files = new MarkedFiles(this.folders);
  private readonly saving = new Saving();
  private readonly parts: vscode.Disposable;

  constructor(store: Store | undefined, log: Log) {
    this.buffers = new EditorBuffers(store, log);
    this.parts = vscode.Disposable.from(
      this.buffers,
      this.files,
      new MarkView(this.files),
      registerMarkCommands(this.files),
      registerCopies(this.folders),
    );
  }

  /** Shows the folder's marks until the result is disposed. */
  add(folder: FolderChanges): vscode.Disposable {
    this.folders.add(folder);
    const subscription = folder.marks.onChange(() => this.files.update());
    void folder.marks.load();
    return new vscode.Disposable(() => {
      subscription.dispose();
      this.folders.delete(folder);
      this.files.update();
    });
  }

  async review(changes: ThreadChanges, turnId?: string, filePath?: string): Promise<void> {
    const comparisons = await changes.comparisons(scopeOf(turnId));
    const title = turnId ? "Changes in Turn" : "Changes in Thread";
    const one = comparisons.find(({ path }) => path === filePath);
    if (one) await showComparison(title, one);
    else if (comparisons.length > 0) await showComparisons(title, comparisons);
    else void vscode.window.showInformationMessage("There are no changes to review.");
  }

  undo(changes: ThreadChanges, turnId?: string): Promise<boolean> {
    return carryOut("Undo", (options) => changes.undo(scopeOf(turnId), options));
  }

  redo(changes: ThreadChanges, turnId?: string): Promise<boolean> {
    return carryOut("Redo", (options) => changes.redo(scopeOf(turnId), options));
  }

  /** Undoes a turn and all after it. False if the user backed out, or files could not be restored. */
  undoFrom(changes: ThreadChanges, turnId: string): Promise<boolean> {
    return carryOut("Undo", (options) => changes.undo({ from: turnId }, options));
  }

  saveBeforeTurn(roots: string[]): Promise<void> {
    return this.saving.beforeTurn(roots);
  }

  dispose(): void {
    this.parts.dispose();
  }
}
