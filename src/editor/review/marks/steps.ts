import pLimit from "p-limit";
import * as vscode from "vscode";

/** How long a step waits for the editor to show its effect, before the next may come regardless. */
const PATIENCE_MS = 2000;

/** Runs a review's commands in order. Keys can come faster than files open, and each is meant for where the last has led. */
export class Steps implements vscode.Disposable {
  /** The user has turned to something else since the running step began, so it must not take the focus. */
  isInterrupted = false;
  private queue = pLimit(1);
  private readonly subscriptions: vscode.Disposable;

  constructor(onChatFocus: vscode.Event<"asked" | "given">) {
    const { Keyboard, Mouse } = vscode.TextEditorSelectionChangeKind;
    const interrupt = () => {
      this.isInterrupted = true;
      this.dropWaiting();
    };
    this.subscriptions = vscode.Disposable.from(
      // A chat may also get the focus back from the palette in which the one running command was given.
      onChatFocus((how) => (how === "asked" || this.queue.pendingCount > 0) && interrupt()),
      vscode.window.onDidChangeTextEditorSelection(
        ({ kind }) => (kind === Keyboard || kind === Mouse) && interrupt(),
      ),
    );
  }

  get isBusy(): boolean {
    return this.queue.activeCount + this.queue.pendingCount > 0;
  }

  /** Resolves with undefined if the step was dropped. */
  run<T>(step: () => Promise<T>): Promise<T | undefined> {
    const { queue } = this;
    return queue(() => {
      if (queue !== this.queue) return undefined;
      this.isInterrupted = false;
      return step();
    });
  }

  /** Later steps no longer wait for the running one either, which may be asking a question. */
  dropWaiting(): void {
    if (this.isBusy) this.queue = pLimit(1);
  }

  dispose(): void {
    this.subscriptions.dispose();
  }
}

/** Resolves once the editor's state is as expected. */
export function editorShows(isSo: () => boolean): Promise<void> {
  return new Promise((resolve) => {
    const finish = () => {
      clearTimeout(timer);
      listeners.dispose();
      resolve();
    };
    const check = () => isSo() && finish();
    const timer = setTimeout(finish, PATIENCE_MS);
    const listeners = vscode.Disposable.from(
      vscode.window.onDidChangeActiveTextEditor(check),
      vscode.window.onDidChangeTextEditorVisibleRanges(check),
      vscode.window.tabGroups.onDidChangeTabs(check),
      vscode.workspace.onDidChangeTextDocument(check),
    );
    check();
  });
}
