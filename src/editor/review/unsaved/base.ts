import * as vscode from "vscode";
import { closestText } from "../../../changes";
import { hashOf, textOnDisk } from "./fileText";
import { statsOf } from "./fileTime";

/** How many writes VS Code may be behind in reloading a file. */
const MAX_AWAITED = 4;

/**
 * The text that a document's unsaved edits build on, followed through the editor's events. The disk cannot
 * say: Codex may have written a moment before the first keystroke, and before VS Code had reloaded the file.
 */
export class Base {
  /** What VS Code last read from the file or saved to it. */
  saved: string;
  /** The same, or the latest version of the file that has been merged into the document since. */
  text: string;
  /**
   * The file time at which `text` may be saved over. Zero is before any that VS Code can have read. Where
   * `saved` is only a guess from the disk, it is the time of that file, so that VS Code checks the guess.
   */
  timeMs = 0;
  /** A first keystroke looks like a reload, until the next event says that the document is unsaved. */
  private beforeLastChange: string | undefined;
  /** In the same way, a document that is restored with unsaved edits can open as if it had none. */
  private mayBeRestored: boolean;
  private awaited: string[] = [];
  /** By the hash of the document that each merge led to, for when the editor's Redo makes one again. */
  private readonly merges = new Map<string, { saved: string; text: string }>();

  constructor(
    private readonly document: vscode.TextDocument,
    justOpened: boolean,
    private readonly restored: () => void,
  ) {
    this.saved = this.text = document.getText();
    this.mayBeRestored = justOpened || this.saved !== textOnDisk(document);
    if (document.isDirty) this.restore();
  }

  reset(saved: string, timeMs = 0): void {
    this.saved = this.text = saved;
    this.timeMs = timeMs;
  }

  merged(text: string): void {
    this.text = text;
    this.merges.set(hashOf(this.document.getText()), { saved: this.saved, text });
  }

  /** The file has this text now, so VS Code may be about to reload it. */
  expect(text: string): void {
    if (text !== this.saved) this.awaited = [...this.awaited, text].slice(-MAX_AWAITED);
  }

  changed({ contentChanges, reason }: vscode.TextDocumentChangeEvent): void {
    const { document, beforeLastChange, mayBeRestored } = this;
    [this.beforeLastChange, this.mayBeRestored] = [undefined, false];
    if (document.isDirty) {
      if (reason === vscode.TextDocumentChangeReason.Redo) this.redone();
      if (contentChanges.length > 0) return;
      if (mayBeRestored) this.restore();
      else if (beforeLastChange !== undefined) this.reset(beforeLastChange);
    } else if (contentChanges.length === 0) {
      // Going back to the saved version, by the editor's Undo for one, takes every merge back too.
      this.text = this.saved;
    } else {
      // An editor that was open at start-up says "unsaved" ahead of the keystroke, and so right after a reload.
      const text = document.getText();
      const at = reason === undefined ? this.awaited.indexOf(text) : -1;
      this.awaited.splice(0, at + 1);
      if (at < 0 && text !== textOnDisk(document)) this.beforeLastChange = this.saved;
      this.reset(text);
    }
  }

  /** Typing can go on during a save, so what was written is one of the `texts` that the document had meanwhile. */
  didSave(texts: string[]): void {
    this.awaited = [];
    this.merges.clear();
    const [first, second] = texts;
    if (first === undefined) this.guess();
    else if (second === undefined) this.reset(first);
    else this.reset(closestText(texts, textOnDisk(this.document) ?? first) ?? first);
  }

  private redone(): void {
    const merge = this.merges.size > 0 ? this.merges.get(hashOf(this.document.getText())) : undefined;
    if (merge?.saved === this.saved) this.text = merge.text;
  }

  private restore(): void {
    this.mayBeRestored = false;
    this.guess();
    this.restored();
  }

  private guess(): void {
    const text = textOnDisk(this.document) ?? "";
    // VS Code rounds a file's time to the millisecond.
    this.reset(text, Math.max(0, (statsOf(this.document.uri.fsPath)?.mtimeMs ?? Date.now()) - 1));
  }
}
