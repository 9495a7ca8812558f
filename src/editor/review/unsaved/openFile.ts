import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import * as vscode from "vscode";
import { errorMessage } from "../../../base/errors";
import type { Log } from "../../../base/log";
import { showWarning } from "../../shared/dialogs";
import { isUnsaved, nameOf } from "../../shared/paths";
import { Base } from "./base";
import { mergedText, mergeInto } from "./edits";
import { asTextOf, hashOf, isUnicode, survivesSave, textOnDisk } from "./fileText";
import { backdate, statsOf } from "./fileTime";
import type { MergeRecord, MergeRecords } from "./mergeRecords";

/** VS Code drops a listener that holds up saves for longer than 1.5 s. */
const LONGEST_HOLD_UP_MS = 1300;
/** VS Code says nothing of a save that fails, so one that has not ended by then counts as failed. */
const LONGEST_SAVE_MS = 4000;
/** How often an edit is tried that VS Code refuses though nothing is being typed. */
const MAX_IDLE_TRIES = 10;

/** A change of the file, from one text to another. */
type Change = [base: string, theirs: string];

interface Save {
  /** Every text that the document has had since the save began. */
  texts: string[];
  /** Every text that Codex has left in the file meanwhile. */
  crossed: string[];
  /** Set once we have stopped holding the save up, and VS Code is writing the file. */
  underWay?: { base: string; timer: NodeJS.Timeout };
  restoreTime?: () => void;
}

/** Brings what Codex or Undo writes to a file into the unsaved edits of its document, and lets those be saved. */
export class OpenFile {
  private readonly base: Base;
  private readonly inOrder = pLimit(1);
  /**
   * The text that Codex or Undo last wrote. Only that is merged: for other programs' writes, VS Code asks the
   * user.
   */
  private written: string | undefined;
  /** A write of Codex that a save has replaced before it could be merged. */
  private overwritten: Change | undefined;
  private save: Save | undefined;
  /** Codex wrote the file during a save, so the document is saved again once that write is merged. */
  private saveAgain = false;
  private conflicts = 0;
  /** The last change was the editor's Undo or Redo. Merging waits, since any edit would clear the Redo history. */
  private inHistory = false;

  constructor(
    private readonly document: vscode.TextDocument,
    justOpened: boolean,
    private readonly records: MergeRecords,
    private readonly log: Log,
  ) {
    this.base = new Base(document, justOpened, () => {
      const buffer = hashOf(document.getText());
      void this.queue(() => this.recall(buffer));
    });
  }

  /**
   * Call it when Codex or Undo has written the file. A clean document counts too, since the user may type before
   * VS Code reloads it.
   */
  follow(): void {
    const text = textOnDisk(this.document);
    if (text === undefined && !isUnicode(this.document)) this.warnNotMerged();
    // An empty file is usually still being written, and merging it would delete the document's text.
    if (!text) return;
    [this.written, this.inHistory] = [text, false];
    this.base.expect(text);
    this.save?.crossed.push(text);
    void this.catchUp();
  }

  /** The document with both sides marked, if its edits overlap with these bytes. */
  overlap(bytes: Buffer): string | undefined {
    const theirs = asTextOf(this.document, bytes);
    if (theirs === undefined) return undefined;
    const { merged, clean } = mergedText(this.document, this.base.text, theirs, "Incoming");
    return clean ? undefined : merged;
  }

  changed(event: vscode.TextDocumentChangeEvent): void {
    this.base.changed(event);
    if (event.contentChanges.length > 0) {
      this.save?.texts.push(this.document.getText());
      this.inHistory = event.reason !== undefined;
    } else if (!this.document.isDirty) this.saveAgain = false;
    if (this.written !== undefined) void this.catchUp();
    else if (event.contentChanges.length === 0) this.remember();
  }

  /**
   * Merges what is pending, then lets the save through. `recorded` settles once `follow` has been called for all
   * of Codex's writes so far. Never rejects.
   */
  async willSave(reason: vscode.TextDocumentSaveReason, recorded: Promise<unknown>): Promise<void> {
    this.endSave();
    const { document, base, conflicts } = this;
    const save: Save = { texts: [document.getText()], crossed: [] };
    [this.save, this.saveAgain, this.inHistory] = [save, false, false];
    const merged = recorded.then(() => this.catchUp());
    await Promise.race([merged, sleep(LONGEST_HOLD_UP_MS, undefined, { ref: false })]);
    if (this.save !== save) return;

    save.crossed = this.due()?.slice(1) ?? [];
    const timer = setTimeout(() => this.saveFailed(), LONGEST_SAVE_MS);
    save.underWay = { base: base.text, timer };
    // Skip `backdate`, so that VS Code refuses the save, if it is an auto save of conflict markers or they
    // appeared during this save.
    const manual = reason === vscode.TextDocumentSaveReason.Manual;
    const unseenMarkers =
      this.conflicts > (manual ? conflicts : 0) && /^<{7} Yours/m.test(document.getText());
    if (this.written === undefined || unseenMarkers) return;
    this.attempt(() => (save.restoreTime = backdate(document, base.text, base.timeMs)));
  }

  didSave(): void {
    const { save, base } = this;
    this.endSave();
    base.didSave(save?.texts ?? []);
    this.conflicts = 0;
    if (this.written !== undefined && textOnDisk(this.document) === base.saved) {
      // Find a write of Codex that this save replaced. A prefix of the saved text is no such write, but our own
      // save read half-way.
      const lost = save?.crossed.findLast((text) => !base.saved.startsWith(text));
      const from = save?.underWay?.base;
      if (lost !== undefined && from !== undefined && lost !== from) {
        [this.overwritten, this.saveAgain] = [[from, lost], true];
      }
      this.written = undefined;
    }
    void this.catchUp();
  }

  dispose(): void {
    this.endSave();
  }

  private saveFailed(): void {
    this.endSave();
    this.saveAgain = this.due() !== undefined;
    void this.catchUp();
  }

  private endSave(): void {
    const { save } = this;
    this.save = undefined;
    clearTimeout(save?.underWay?.timer);
    this.attempt(() => save?.restoreTime?.());
  }

  /**
   * The change that should be merged now, if any. None during a save, since the base depends on whether the save
   * succeeds.
   */
  private due(): Change | undefined {
    const { document, written, base } = this;
    if (document.isClosed || this.inHistory || this.save?.underWay) return undefined;
    if (this.overwritten) return this.overwritten;
    if (written === undefined || written === base.text) return undefined;
    // A clean document needs no merge, since VS Code reloads it, unless the user is saving it before that reload.
    if (!this.save && !isUnsaved(document)) return undefined;
    return textOnDisk(document) === written ? [base.text, written] : undefined;
  }

  private catchUp(): Promise<void> {
    this.remember();
    return this.queue(async () => {
      const { document } = this;
      let checked: string | undefined;
      for (let idleTries = 0, change; (change = this.due());) {
        if (!isUnicode(document) && checked !== change[1]) {
          if (await survivesSave(document, change[1])) checked = change[1];
          else this.giveUp(change);
          // The document or the file may have changed during the check.
          continue;
        }
        const { version } = document;
        const outcome = await mergeInto(document, ...change);
        if (outcome !== "refused") this.merged(change, outcome);
        else if (document.version === version && ++idleTries >= MAX_IDLE_TRIES) {
          throw new Error("VS Code refused the edit");
        }
      }
      if (!this.saveAgain) return;
      this.saveAgain = false;
      // Not awaited, because `willSave` waits for this queue and the two would deadlock.
      void document.save().then(undefined, (error: unknown) => this.warn(error));
    });
  }

  private merged(change: Change, outcome: "clean" | "marked"): void {
    if (change === this.overwritten) this.overwritten = undefined;
    else this.base.merged(change[1]);
    this.remember();
    if (outcome === "clean") return;
    this.conflicts++;
    this.saveAgain = false;
    const name = nameOf(this.document.uri.fsPath);
    void showWarning(
      `Codex changed lines of ${name} that you are editing. Both versions are in the editor, between conflict markers.`,
    );
  }

  /** Treats a write that cannot be merged like another program's, so that VS Code asks before it saves. */
  private giveUp(change: Change): void {
    if (change === this.overwritten) this.overwritten = undefined;
    else if (this.written === change[1]) this.written = undefined;
    this.saveAgain = false;
    this.remember();
    this.warnNotMerged();
  }

  /** VS Code's own question is not enough, since it misses a write that leaves the file's size as it was. */
  private warnNotMerged(): void {
    const { document } = this;
    if (!isUnsaved(document) || !statsOf(document.uri.fsPath)) return;
    const name = nameOf(document.uri.fsPath);
    void showWarning(
      `Codex changed ${name}, and in its encoding (${document.encoding}) that cannot be merged into your unsaved edits. Use "Compare Active File with Saved" before you save.`,
    );
  }

  private remember(): void {
    const { document, base } = this;
    const uri = document.uri.toString();
    this.records.update(uri, (): MergeRecord | undefined => {
      if (this.written === undefined || !isUnsaved(document)) return undefined;
      const { saved, timeMs, text } = base;
      return { uri, saved, text, timeMs, written: hashOf(this.written), buffer: hashOf(document.getText()) };
    });
  }

  /**
   * Restores the merge base of a document that VS Code brought back after a reload. `buffer` is the hash of its
   * text then.
   */
  private async recall(buffer: string): Promise<void> {
    const record = await this.records.get(this.document.uri.toString());
    if (!record || !isUnsaved(this.document)) return;
    this.base.reset(record.saved, record.timeMs);
    // If VS Code's backup predates the last merge, the base stays at `saved`, so that the merge is made again.
    if (buffer === record.buffer) this.base.text = record.text;
    if (hashOf(textOnDisk(this.document) ?? "") === record.written) this.follow();
  }

  private queue(task: () => Promise<void>): Promise<void> {
    return this.inOrder(task).catch((error: unknown) => this.warn(error));
  }

  private attempt(task: () => unknown): void {
    try {
      task();
    } catch (error) {
      this.warn(error);
    }
  }

  private warn(error: unknown): void {
    this.log.warn(
      `Could not bring ${this.document.fileName} and its editor together: ${errorMessage(error)}`,
    );
  }
}
