import * as vscode from "vscode";
import { errorMessage } from "../../base/errors";
import type { Log } from "../../base/log";
import { Serial } from "../../base/serial";
import { type Buffers, type EditorListener, markBoth, mergeText } from "../../changes";
import { showWarning } from "../dialogs";
import { unsavedDocuments } from "../paths";
import { asTextOf, Bases, textOnDisk } from "./bases";
import { adoptFile, mergeInto } from "./edits";
import { reportWrites } from "./userWrites";

type Document = vscode.TextDocument;

/** Shorter than the delay of auto save, which would otherwise meet a file that VS Code refuses to save. */
const TYPING_PAUSE_MS = 400;
/** How often a revert is tried that fails though nothing is being typed. */
const MAX_IDLE_TRIES = 5;

/** Keeps unsaved edits alive while the files beneath them change. */
export class EditorBuffers implements Buffers, vscode.Disposable {
  private readonly bases = new Bases();
  /** Documents that hold the newer file's changes, but that VS Code would still refuse to save over it. */
  private readonly behind = new WeakMap<Document, { idleTries: number }>();
  /** The user has asked for a save that has not gone through yet. */
  private readonly saving = new WeakSet<Document>();
  private readonly serial = new Serial();
  private typedAt = 0;
  private timer: NodeJS.Timeout | undefined;
  private readonly subscriptions = vscode.Disposable.from(
    this.bases,
    vscode.workspace.onDidChangeTextDocument(({ document }) => {
      if (document === vscode.window.activeTextEditor?.document) this.typedAt = Date.now();
    }),
    vscode.workspace.onWillSaveTextDocument(({ document, reason }) => {
      if (reason === vscode.TextDocumentSaveReason.Manual) this.saving.add(document);
    }),
    vscode.workspace.onDidSaveTextDocument((document) => {
      this.saving.delete(document);
      this.behind.delete(document);
    }),
    vscode.window.onDidChangeActiveTextEditor(() => this.catchUpAtPause()),
  );

  constructor(private readonly log: Log) {}

  watch(listener: EditorListener): () => void {
    const subscription = reportWrites(listener);
    return () => void subscription.dispose();
  }

  isUnsaved(path: string): boolean {
    return unsavedDocuments().has(path);
  }

  async overlap(path: string, bytes: Buffer): Promise<string | undefined> {
    const document = unsavedDocuments().get(path);
    if (!document) return undefined;
    const [base, theirs] = await Promise.all([this.bases.of(document), asTextOf(document, bytes)]);
    const { merged, clean } = mergeText(base, document.getText(), theirs, markBoth("Restored"));
    return clean ? undefined : merged;
  }

  async follow(paths: string[]): Promise<void> {
    for (const [path, document] of unsavedDocuments()) {
      if (paths.includes(path)) await this.queue(() => this.mergeDisk(document));
    }
    this.catchUpAtPause();
  }

  async save(document: Document): Promise<boolean> {
    if (this.behind.has(document)) {
      await vscode.window.showTextDocument(document);
      await this.queue(() => this.catchUp(document));
    }
    return !document.isDirty || document.save();
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.subscriptions.dispose();
  }

  private async mergeDisk(document: Document): Promise<void> {
    const [base, theirs] = await Promise.all([this.bases.of(document), textOnDisk(document)]);
    if (theirs === undefined || theirs === base || !document.isDirty) return;
    const clean = await mergeInto(document, base, theirs);
    this.bases.set(document, theirs);
    this.behind.set(document, { idleTries: 0 });
    if (clean) return;
    const name = vscode.workspace.asRelativePath(document.uri);
    void showWarning(
      `Codex changed lines of ${name} that you are editing. Both versions are in the editor, between conflict markers.`,
    );
  }

  /** Only the active editor can be reverted, and that is best not done in the middle of a word. */
  private catchUpAtPause(): void {
    clearTimeout(this.timer);
    const document = vscode.window.activeTextEditor?.document;
    if (!document || !this.behind.has(document)) return;
    const wait = this.typedAt + TYPING_PAUSE_MS - Date.now();
    if (wait > 0) this.timer = setTimeout(() => this.catchUpAtPause(), wait);
    else void this.queue(() => this.catchUp(document));
  }

  private async catchUp(document: Document): Promise<void> {
    if (!document.isDirty) this.behind.delete(document);
    const lag = this.behind.get(document);
    if (!lag) return;
    const base = await this.bases.of(document);
    const editor = activeEditorOf(document);
    if (!editor) return;
    const version = document.version;
    if (await adoptFile(editor, base)) {
      this.behind.delete(document);
      // Not awaited: a save waits for this queue.
      if (this.saving.has(document)) void document.save();
    } else if (document.version !== version || lag.idleTries++ < MAX_IDLE_TRIES) {
      this.typedAt = Date.now();
      this.catchUpAtPause();
    }
  }

  private queue(task: () => Promise<void>): Promise<void> {
    return this.serial.run(task).catch((error: unknown) => {
      this.log.warn(`Could not merge a change into unsaved edits: ${errorMessage(error)}`);
    });
  }
}

function activeEditorOf(document: Document): vscode.TextEditor | undefined {
  const input = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
  const inFront = input instanceof vscode.TabInputText && input.uri.toString() === document.uri.toString();
  return inFront && vscode.window.activeTextEditor?.document === document
    ? vscode.window.activeTextEditor
    : undefined;
}
