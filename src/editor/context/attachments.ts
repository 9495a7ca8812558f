import { readFile, stat } from "node:fs/promises";
import path from "node:path";
import * as vscode from "vscode";
import { displayPath, isInside, realPath } from "../../base/paths";
import { imageTooLarge } from "../../messages/limits";
import { isImageName, storeImage } from "../../threads/composer/images";
import type { Thread } from "../../threads/thread";
import { confirm } from "../shared/dialogs";
import { underRealFolder } from "../shared/paths";
import type { Target } from "../target";

/** Asks first about a file that we would never send unasked. */
export async function maySend({ thread: { session } }: Target, file: string): Promise<boolean> {
  const real = realPath(file);
  const name = path.basename(file);
  if (session.checkout.context.isExcluded(file) || session.checkout.context.isExcluded(real)) {
    return confirm(
      `Send ${name} to Codex?`,
      "It matches codexThreads.exclude, so it may hold secrets.",
      "Send It",
    );
  }
  if (session.host.workspaceFolders().some((folder) => isInside(folder, real))) return true;
  return confirm(`Send ${name} to Codex?`, `It is outside the workspace, at ${real}.`, "Send It");
}

export async function attachImageFile(thread: Thread, file: string): Promise<void> {
  const name = path.basename(file);
  const stats = await stat(file);
  const refusal = stats.isFile() ? imageTooLarge(name, stats.size) : `${name} is not an ordinary file.`;
  if (refusal) throw new Error(refusal);
  thread.draft.attach(await storeImage(thread.store, name, await readFile(file)));
}

export async function attachPath(target: Target, given: string): Promise<void> {
  const { thread } = target;
  const file = underRealFolder(vscode.Uri.file(given));
  if (!(await maySend(target, file))) return;
  const label = displayPath(thread.session.folder, file);
  if ((await stat(file)).isDirectory()) return thread.draft.attach({ kind: "folder", label, path: file });
  if (isImageName(file)) return attachImageFile(thread, file);

  const read = await thread.session.checkout.context.readAttachment(file, thread.folders.slice(1));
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
export async function excerpt(target: Target, document: vscode.TextDocument, range: vscode.Range) {
  const onDisk = document.uri.scheme === "file";
  const file = underRealFolder(document.uri);
  if ((onDisk || target.thread.session.checkout.context.isExcluded(file)) && !(await maySend(target, file))) {
    return undefined;
  }
  const first = range.start.line + 1;
  const last = Math.max(first, range.end.line + Number(range.end.character > 0));
  const { session, draft } = target.thread;
  const text = document.getText(range);
  const labelAt = (start: string) =>
    `${displayPath(session.folder, file)}:${start}${last > first ? `-${last}` : ""}`;
  // A second selection on the same lines is told from the first by its column.
  const taken = draft.attachments.some((each) => each.label === labelAt(`${first}`) && each.text !== text);
  return {
    kind: "selection" as const,
    label: labelAt(taken ? `${first}:${range.start.character + 1}` : `${first}`),
    path: onDisk ? file : undefined,
    text,
  };
}

export async function selectionExcerpt(target: Target) {
  const editor = selectingEditor();
  if (!editor) throw new Error("Nothing is selected. Select some text in an editor first.");
  return excerpt(target, editor.document, editor.selection);
}

export async function attachSelection(target: Target): Promise<void> {
  const selected = await selectionExcerpt(target);
  if (selected) target.thread.draft.attach(selected);
}
