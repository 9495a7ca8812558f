import * as vscode from "vscode";
import { closestText } from "../../../changes";
import { hashOf, textOnDisk } from "./fileText";
import { statsOf } from "./fileTime";

/** How many writes VS Code may be behind in reloading a file. */
const MAX_AWAITED = 4;

/**
 * Tracks the base of a three-way merge: the text that a document had before its unsaved edits. It follows the
 * editor's events rather than the disk, because Codex may have written the file just before the first keystroke,
 * when VS Code had not yet reloaded it.
 */
export class Base {
  /** What VS Code last read from the file or saved to it. */
  saved: string;
  /** The merge base: `saved`, or the latest version of the file that was merged into the document since. */
  text: string;
  /**
   * The modification time to give the file so that VS Code saves over it without asking. Zero always works. If
   * `saved` was only guessed from the disk, this is that file's time, so VS Code still asks if it had read an
   * older file.
   */
  timeMs = 0;
  /**
   * VS Code reports a first keystroke like a reload, and marks the document unsaved only in the next event. This
   * keeps the earlier text, to go back to if that event comes.
   */
  private beforeLastChange: string | undefined;
  /**
   * A document that VS Code restores with unsaved edits can open as clean, and be marked unsaved only in the next
   * event.
   */
  private mayBeRestored: boolean;
  private awaited: string[] = [];
  /**
   * Past merges, by the hash of the text that each produced, so that the base can follow when the editor's Redo
   * repeats one.
   */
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

  /**
   * Notes a text that was written to the file, so that a change to that text is known for a reload and not for
   * typing.
   */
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
      // The document is clean again, for example after Ctrl+Z, so it no longer holds any merge.
      this.text = this.saved;
    } else {
      // A clean document changed: a reload, or a first keystroke. Rule out known reloads, because an editor that
      // was open at start-up is marked unsaved before its keystroke arrives, which would make the reload look like
      // typing.
      const text = document.getText();
      const at = reason === undefined ? this.awaited.indexOf(text) : -1;
      this.awaited.splice(0, at + 1);
      if (at < 0 && text !== textOnDisk(document)) this.beforeLastChange = this.saved;
      this.reset(text);
    }
  }

  /**
   * `texts` are all that the document held during the save. The user may have typed meanwhile, so the disk says
   * which was written.
   */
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
