import { readFile, stat } from "node:fs/promises";
import path from "node:path";
import * as vscode from "vscode";
import { displayPath } from "../../base/paths";
import { imageTooLarge } from "../../messages/limits";
import { isImageName, type Thread } from "../../threads";
import { maySend } from "../shared/maySend";
import { underRealFolder } from "../shared/paths";

export async function attachImageFile(thread: Thread, file: string): Promise<void> {
  const name = path.basename(file);
  const stats = await stat(file);
  const refusal = stats.isFile() ? imageTooLarge(name, stats.size) : `${name} is not an ordinary file.`;
  if (refusal) throw new Error(refusal);
  await thread.draft.attachImage(name, await readFile(file));
}

export async function attachPath(thread: Thread, given: string): Promise<void> {
  const file = underRealFolder(vscode.Uri.file(given));
  if (!(await maySend(thread, file))) return;
  const label = displayPath(thread.checkout.root, file);
  if ((await stat(file)).isDirectory()) return thread.draft.attach({ kind: "folder", label, path: file });
  if (isImageName(file)) return attachImageFile(thread, file);

  const read = await thread.checkout.context.readAttachment(file, thread.status.folders.slice(1));
  if ("refused" in read) {
    throw new Error(`${label} cannot be attached: ${read.refused}. Name it in your message instead.`);
  }
  thread.draft.attach({ kind: "file", label, path: file });
}

/** While a chat's tab is active there is no active editor, but one beside it may have a selection. */
export function selectingEditor(): vscode.TextEditor | undefined {
  return [vscode.window.activeTextEditor, ...vscode.window.visibleTextEditors].find(
    (editor) => editor && !editor.selection.isEmpty,
  );
}

/** Undefined if the user would rather not send it. */
export async function excerpt(thread: Thread, document: vscode.TextDocument, range: vscode.Range) {
  const onDisk = document.uri.scheme === "file";
  const file = underRealFolder(document.uri);
  if ((onDisk || thread.checkout.context.isExcluded(file)) && !(await maySend(thread, file))) {
    return undefined;
  }
  const first = range.start.line + 1;
  const last = Math.max(first, range.end.line + Number(range.end.character > 0));
  const { checkout, draft } = thread;
  const text = document.getText(range);
  const labelAt = (start: string) =>
    `${displayPath(checkout.root, file)}:${start}${last > first ? `-${last}` : ""}`;
  // A second selection on the same lines is told from the first by its column.
  const taken = draft.attachments.some((each) => each.label === labelAt(`${first}`) && each.text !== text);
  return {
    kind: "selection" as const,
    label: labelAt(taken ? `${first}:${range.start.character + 1}` : `${first}`),
    path: onDisk ? file : undefined,
    text,
  };
}

export async function selectionExcerpt(thread: Thread) {
  const editor = selectingEditor();
  if (!editor) throw new Error("Nothing is selected. Select some text in an editor first.");
  return excerpt(thread, editor.document, editor.selection);
}

export async function attachSelection(thread: Thread): Promise<void> {
  const selected = await selectionExcerpt(thread);
  if (selected) thread.draft.attach(selected);
}
