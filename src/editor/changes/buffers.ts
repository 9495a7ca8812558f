import { readFileSync } from "node:fs";
import * as vscode from "vscode";
import {
  diffLines,
  markBoth,
  mergeText,
  sameLines,
  splitLines,
  type Buffers,
  type EditorListener,
} from "../../changes";
import { errorMessage } from "../../files/errors";
import type { Log } from "../../files/log";
import { Serial } from "../../files/serial";
import { decodeFor, pathOf, plain, unsavedDocuments } from "./documents";
import { reportWrites } from "./userWrites";

type Document = vscode.TextDocument;

const attempts = 20;
/** Shorter than the delay of auto save, which would otherwise meet a file that VS Code refuses to save. */
const typingPauseMs = 400;

/** Keeps unsaved edits alive while the files beneath them change. */
export class EditorBuffers implements Buffers, vscode.Disposable {
  /** The bytes on disk that each unsaved document builds on. */
  private readonly bases = new WeakMap<Document, Buffer>();
  /** Documents that hold the newer file's changes, but that VS Code would still refuse to save over it. */
  private readonly behind = new WeakSet<Document>();
  private readonly serial = new Serial();
  private typedAt = 0;
  private isEditing = false;
  private timer: NodeJS.Timeout | undefined;
  private readonly subscriptions = vscode.Disposable.from(
    vscode.workspace.onDidChangeTextDocument(({ document }) => {
      if (!this.isEditing && document === vscode.window.activeTextEditor?.document) this.typedAt = Date.now();
      if (document.isDirty) this.baseOf(document);
      else this.bases.delete(document);
    }),
    vscode.workspace.onDidSaveTextDocument((document) => this.behind.delete(document)),
    vscode.window.onDidChangeActiveTextEditor(() => this.catchUpAtPause()),
  );

  constructor(private readonly log: Log) {}

  watch(listener: EditorListener): () => void {
    for (const document of unsavedDocuments()) this.baseOf(document);
    const subscription = reportWrites(listener);
    return () => void subscription.dispose();
  }

  isUnsaved(path: string): boolean {
    return unsavedDocuments().some((document) => pathOf(document) === path);
  }

  async overlap(path: string, bytes: Buffer): Promise<string | undefined> {
    const document = unsavedDocuments().find((each) => pathOf(each) === path);
    if (!document) return undefined;
    const [base, theirs] = await this.decode(document, bytes);
    const { merged, clean } = mergeText(base, document.getText(), theirs, markBoth("Restored"));
    return clean ? undefined : merged;
  }

  async follow(paths: string[]): Promise<void> {
    for (const document of unsavedDocuments().filter((each) => paths.includes(pathOf(each) ?? ""))) {
      await this.queue(() => this.mergeDisk(document));
    }
    await this.catchUpAtPause();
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
    const bytes = onDisk(document);
    if (!bytes || !document.isDirty || this.baseOf(document).equals(bytes)) return;
    const [base, theirs] = await this.decode(document, bytes);
    const clean = await mergeInto(document, (text) => mergeText(base, text, theirs, markBoth("Codex")));
    this.bases.set(document, bytes);
    this.behind.add(document);
    if (clean) return;
    const name = plain(vscode.workspace.asRelativePath(document.uri));
    void vscode.window.showWarningMessage(
      `Codex changed lines of ${name} that you are editing. Both versions are in the editor, between conflict markers.`,
    );
  }

  /** A revert moves the cursor for a moment, which must not happen between two keystrokes. */
  private async catchUpAtPause(): Promise<void> {
    clearTimeout(this.timer);
    const document = vscode.window.activeTextEditor?.document;
    if (!document || !this.behind.has(document)) return;
    const wait = this.typedAt + typingPauseMs - Date.now();
    if (wait > 0) this.timer = setTimeout(() => void this.catchUpAtPause(), wait);
    else await this.queue(() => this.catchUp(document));
  }

  /**
   * Only a revert makes VS Code accept the file on disk as a document's base, and only the active editor
   * can be reverted. So this waits until the document is active, reverts it, and puts its text back.
   */
  private async catchUp(document: Document): Promise<void> {
    for (let attempt = 0; attempt < attempts && this.behind.has(document) && document.isDirty; attempt++) {
      const base = await decodeFor(document, this.baseOf(document));
      const editor = activeEditorOf(document);
      if (!editor) return;
      const { selections } = editor;
      const typed = await revert(document, base);
      if (typed === undefined) continue;
      await mergeInto(document, (text) => mergeText(base, typed, text, markBoth("Codex")));
      if (document.getText() === typed) editor.selections = selections;
      break;
    }
    this.behind.delete(document);
  }

  private decode(document: Document, bytes: Buffer): Promise<[base: string, theirs: string]> {
    return Promise.all([decodeFor(document, this.baseOf(document)), decodeFor(document, bytes)]);
  }

  private baseOf(document: Document): Buffer {
    const base = this.bases.get(document) ?? onDisk(document) ?? Buffer.alloc(0);
    this.bases.set(document, base);
    return base;
  }

  private queue(task: () => Promise<void>): Promise<void> {
    return this.serial.run(async () => {
      this.isEditing = true;
      await task().catch((error: unknown) => {
        this.log.warn(`Could not merge a change into unsaved edits: ${errorMessage(error)}`);
      });
      this.isEditing = false;
    });
  }
}

function onDisk({ uri }: Document): Buffer | undefined {
  try {
    return uri.scheme === "file" && vscode.workspace.getWorkspaceFolder(uri)
      ? readFileSync(uri.fsPath)
      : undefined;
  } catch {
    return undefined;
  }
}

function activeEditorOf(document: Document): vscode.TextEditor | undefined {
  const input = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
  const inFront = input instanceof vscode.TabInputText && input.uri.toString() === document.uri.toString();
  return inFront && vscode.window.activeTextEditor?.document === document
    ? vscode.window.activeTextEditor
    : undefined;
}

/** Returns the text just before the revert, or undefined if a keystroke made VS Code call it off. */
async function revert(document: Document, saved: string): Promise<string | undefined> {
  const texts = [document.getText()];
  const subscription = vscode.workspace.onDidChangeTextDocument((event) => {
    if (event.document === document && event.contentChanges.length > 0) texts.push(document.getText());
  });
  try {
    await vscode.commands.executeCommand("workbench.action.files.revert");
  } finally {
    subscription.dispose();
  }
  const reverted = texts.findIndex((text) => sameLines(splitLines(text), splitLines(saved)));
  if (reverted >= 0) return texts[Math.max(reverted - 1, 0)];
  return document.isDirty ? undefined : (texts.at(-2) ?? texts[0]);
}

/** Edits only the lines that differ, so that the cursor stays. VS Code refuses an edit that a keystroke overtook. */
async function mergeInto(
  document: Document,
  merge: (text: string) => ReturnType<typeof mergeText>,
): Promise<boolean> {
  for (let attempt = 0; attempt < attempts; attempt++) {
    const text = document.getText();
    const { merged, clean } = merge(text);
    const lines = splitLines(merged);
    const edit = new vscode.WorkspaceEdit();
    let shift = 0;
    for (const { start, end, length } of diffLines(splitLines(text), lines)) {
      const range = document.validateRange(new vscode.Range(start, 0, end, 0));
      edit.replace(document.uri, range, lines.slice(start + shift, start + shift + length).join(""));
      shift += length - (end - start);
    }
    if (edit.size === 0 || (await vscode.workspace.applyEdit(edit))) return clean;
  }
  throw new Error(`${document.fileName} refused the edit`);
}
