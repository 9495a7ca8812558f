import { existsSync } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import path from "node:path";
import * as vscode from "vscode";
import { nameWithCell } from "../../context";
import { imageTooLarge } from "../../messages/limits";
import { isImageName, type Thread } from "../../threads";
import { maySend } from "../shared/maySend";
import { fileAndCell, underRealFolder } from "../shared/paths";

export async function attachImageFile(thread: Thread, file: string): Promise<string> {
  const name = path.basename(file);
  const stats = await stat(file);
  const refusal = stats.isFile() ? imageTooLarge(name, stats.size) : `${name} is not an ordinary file.`;
  if (refusal) throw new Error(refusal);
  return thread.draft.attachImage(name, await readFile(file));
}

/** Resolves with the label, or with undefined if the user would rather not send it. */
export async function attachPath(thread: Thread, given: string): Promise<string | undefined> {
  const file = underRealFolder(vscode.Uri.file(given));
  if (!(await maySend(thread, file))) return undefined;
  const label = thread.checkout.nameOf(file);
  if ((await stat(file)).isDirectory()) return thread.draft.attach({ kind: "folder", label, path: file });
  if (isImageName(file)) return attachImageFile(thread, file);

  const own = thread.checkout.own(file);
  const read = await thread.checkout.context.readAttachment(
    existsSync(own) ? own : file,
    thread.status.folders.slice(1),
  );
  if ("refused" in read) {
    throw new Error(`${label} cannot be attached: ${read.refused}. Name it in your message instead.`);
  }
  return thread.draft.attach({ kind: "file", label, path: file });
}

/** While a chat's tab is active there is no active editor, but one beside it may have a selection. */
export function selectingEditor(): vscode.TextEditor | undefined {
  return [vscode.window.activeTextEditor, ...vscode.window.visibleTextEditors].find(
    (editor) => editor && !editor.selection.isEmpty,
  );
}

/** Undefined if the user would rather not send it. */
export async function excerpt(
  thread: Thread,
  document: vscode.TextDocument,
  range: vscode.Range,
  symbol?: string,
) {
  const onDisk = fileAndCell(document.uri);
  const file = onDisk?.path ?? underRealFolder(document.uri);
  if ((onDisk || thread.checkout.context.isExcluded(file)) && !(await maySend(thread, file))) {
    return undefined;
  }
  const first = range.start.line + 1;
  const last = Math.max(first, range.end.line + Number(range.end.character > 0));
  const { checkout, draft } = thread;
  const text = document.getText(range);
  const name = nameWithCell(checkout.nameOf(file), onDisk?.cell) + (symbol ? `#${symbol}` : "");
  const labelAt = (start: string) => `${name}:${start}${last > first ? `-${last}` : ""}`;
  // A second selection on the same lines is told from the first by its column.
  const taken = draft.attachments.some((each) => each.label === labelAt(`${first}`) && each.text !== text);
  return {
    kind: "selection" as const,
    label: labelAt(taken ? `${first}:${range.start.character + 1}` : `${first}`),
    path: onDisk?.path,
    text,
  };
}

export async function selectionExcerpt(thread: Thread) {
  const editor = selectingEditor();
  if (!editor) throw new Error("Nothing is selected. Select some text in an editor first.");
  return excerpt(thread, editor.document, editor.selection);
}

export async function attachSelection(thread: Thread): Promise<string | undefined> {
  const selected = await selectionExcerpt(thread);
  return selected && thread.draft.attach(selected);
}
