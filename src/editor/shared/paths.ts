import path from "node:path";
import * as vscode from "vscode";
import { displayPath, isInside, realPath } from "../../base/paths";
import type { Worktree } from "../../checkout/worktree";
import { cellAt, unsavedNotebookText } from "./notebooks";

// Codex and our records know a folder by its real path, and the editor by the one that it was opened with.

export function uriOf(file: string): vscode.Uri {
  for (const { uri } of vscode.workspace.workspaceFolders ?? []) {
    const folder = realPath(uri.fsPath);
    if (isInside(folder, file)) return vscode.Uri.file(path.join(uri.fsPath, path.relative(folder, file)));
  }
  return vscode.Uri.file(file);
}

/** The reverse of `uriOf`. Links below the folder are not resolved, so that callers can check where they lead. */
export function underRealFolder(uri: vscode.Uri): string {
  const opened = vscode.workspace.getWorkspaceFolder(uri)?.uri.fsPath;
  return opened ? path.join(realPath(opened), path.relative(opened, uri.fsPath)) : uri.fsPath;
}

/** The file that a document belongs to, with the cell's number if it is one of a notebook. */
export function fileAndCell(uri: vscode.Uri): { path: string; cell?: number } | undefined {
  const cell = cellAt(uri);
  const file = cell?.notebook.uri ?? uri;
  if (file.scheme !== "file") return undefined;
  return { path: underRealFolder(file), ...(cell && { cell: cell.index + 1 }) };
}

/** The worktrees of the window's folders, which the editor knows nothing of. Each session adds its own. */
export const worktreeSources = new Set<{ holding(file: string): Worktree | undefined }>();

export const worktreeAt = (file: string): Worktree | undefined =>
  [...worktreeSources].flatMap((source) => source.holding(file) ?? [])[0];

/** In a folder of the window, or in a worktree of one. Compares text only: resolve links first. */
export const isInWorkspace = (file: string): boolean =>
  !!worktreeAt(file) ||
  (vscode.workspace.workspaceFolders ?? []).some(({ uri }) => isInside(realPath(uri.fsPath), file));

/** A worktree's file is named as if the worktree were a folder of the window. */
export function nameOf(file: string): string {
  const site = worktreeAt(file)?.site;
  if (!site) return vscode.workspace.asRelativePath(uriOf(file));
  return path.posix.join(site.name, displayPath(isInside(site.root, file) ? site.root : site.top, file));
}

/** On the desktop, the editor opens files in its own storage, such as the memory, under the second scheme. */
const onDisk = new Set(["file", "vscode-userdata"]);
const realPaths = new WeakMap<object, string>();

/** The real path. Undefined for a document that is not a file. */
export function pathOf(document: vscode.TextDocument | vscode.NotebookDocument): string | undefined {
  if (!onDisk.has(document.uri.scheme)) return undefined;
  if (!realPaths.has(document)) realPaths.set(document, realPath(document.uri.fsPath));
  return realPaths.get(document);
}

/** The text or notebook that a tab shows, or the right side of its diff. */
export function uriInTab({ input }: vscode.Tab): vscode.Uri | undefined {
  if (input instanceof vscode.TabInputText || input instanceof vscode.TabInputNotebook) return input.uri;
  const isDiff = input instanceof vscode.TabInputTextDiff || input instanceof vscode.TabInputNotebookDiff;
  return isDiff ? input.modified : undefined;
}

const unsavedTabs = () =>
  vscode.window.tabGroups.all
    .flatMap(({ tabs }) => tabs)
    .flatMap(({ isDirty, input }) =>
      isDirty && input instanceof vscode.TabInputText ? input.uri.toString() : [],
    );

/** After a save, `isDirty` is false even if the user typed during the save. The document's tab has the true state. */
export const isUnsaved = (document: vscode.TextDocument, tabs = unsavedTabs()): boolean =>
  document.isDirty || tabs.includes(document.uri.toString());

/** The text files with unsaved changes, by real path. */
export function unsavedDocuments(): Map<string, vscode.TextDocument> {
  const unsaved = new Map<string, vscode.TextDocument>();
  const tabs = unsavedTabs();
  for (const document of vscode.workspace.textDocuments) {
    const file = isUnsaved(document, tabs) && pathOf(document);
    if (file) unsaved.set(file, document);
  }
  return unsaved;
}

/** The notebooks with unsaved changes, by real path. */
export function unsavedNotebooks(): Map<string, vscode.NotebookDocument> {
  const unsaved = new Map<string, vscode.NotebookDocument>();
  for (const notebook of vscode.workspace.notebookDocuments) {
    const file = notebook.isDirty && pathOf(notebook);
    if (file) unsaved.set(file, notebook);
  }
  return unsaved;
}

/** Text files and notebooks. A file that is open in both ways can be in it twice. */
export const unsavedFiles = () => [...unsavedDocuments(), ...unsavedNotebooks()];

/** For the model only. */
export const unsavedTexts = (): Map<string, string> =>
  new Map(
    unsavedFiles().map(([file, open]) => [
      file,
      "getText" in open ? open.getText() : unsavedNotebookText(file, open),
    ]),
  );
