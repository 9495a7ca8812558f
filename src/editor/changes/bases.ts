import { readFile } from "node:fs/promises";
import * as vscode from "vscode";

type Document = vscode.TextDocument;

/** Bytes as this document would show them. */
export const decodeFor = (document: Document, bytes: Buffer): Thenable<string> =>
  vscode.workspace.decode(bytes, { encoding: document.encoding });

/** The same, with its line endings. */
export async function asTextOf(document: Document, bytes: Buffer): Promise<string> {
  const text = await decodeFor(document, bytes);
  return text.replace(/\r\n?|\n/g, document.eol === vscode.EndOfLine.CRLF ? "\r\n" : "\n");
}

/** Undefined if the file is gone. */
export const textOnDisk = (document: Document): Promise<string | undefined> =>
  readFile(document.uri.fsPath).then(
    (bytes) => asTextOf(document, bytes),
    () => undefined,
  );

/**
 * The text that each document's unsaved edits build on. The disk cannot say: Codex may have written
 * a moment before the first keystroke, and before VS Code had reloaded the file.
 */
export class Bases implements vscode.Disposable {
  private readonly texts = new WeakMap<Document, string | Promise<string | undefined>>();
  /** A document can count as saved for a moment when it is not: at a first keystroke, and in a revert that is called off. */
  private readonly beforeLastChange = new WeakMap<Document, string | Promise<string | undefined>>();
  private readonly subscriptions = vscode.Disposable.from(
    vscode.workspace.onDidOpenTextDocument((document) => this.reset(document)),
    vscode.workspace.onDidSaveTextDocument((document) => this.reset(document)),
    vscode.workspace.onDidChangeTextDocument((event) => this.changed(event)),
  );

  constructor() {
    for (const document of vscode.workspace.textDocuments) this.reset(document);
  }

  async of(document: Document): Promise<string> {
    return (await this.texts.get(document)) ?? "";
  }

  set(document: Document, text: string): void {
    this.texts.set(document, text);
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private reset(document: Document): void {
    if (document.uri.scheme !== "file") return;
    this.texts.set(document, document.isDirty ? textOnDisk(document) : document.getText());
    this.beforeLastChange.delete(document);
  }

  private changed({ document, contentChanges }: vscode.TextDocumentChangeEvent): void {
    const [base, earlier] = [this.texts.get(document), this.beforeLastChange.get(document)];
    if (base === undefined) return;
    this.beforeLastChange.delete(document);
    if (!document.isDirty) {
      this.beforeLastChange.set(document, base);
      this.texts.set(document, document.getText());
    } else if (contentChanges.length === 0 && earlier !== undefined) {
      // For an editor restored at start-up the order is the reverse, and the last change was a reload from disk.
      this.texts.set(
        document,
        textOnDisk(document).then((text) => (text === base ? base : earlier)),
      );
    }
  }
}
