import path from "node:path";
import * as vscode from "vscode";
import { realPath } from "../../changes";
import { isInside } from "../../files/paths";

// Changes are recorded by real path, but the editor knows a file by the path that its folder was opened with.

const realPaths = new WeakMap<vscode.TextDocument, string>();

/** Undefined for a document that is not a file. */
export function pathOf(document: vscode.TextDocument): string | undefined {
  if (document.uri.scheme !== "file") return undefined;
  if (!realPaths.has(document)) realPaths.set(document, realPath(document.uri.fsPath));
  return realPaths.get(document);
}

export function uriOf(file: string): vscode.Uri {
  for (const { uri } of vscode.workspace.workspaceFolders ?? []) {
    const root = realPath(uri.fsPath);
    if (isInside(root, file)) return vscode.Uri.file(path.join(uri.fsPath, path.relative(root, file)));
  }
  return vscode.Uri.file(file);
}

export const nameOf = (file: string): string => vscode.workspace.asRelativePath(uriOf(file));

export const unsavedDocuments = (): vscode.TextDocument[] =>
  vscode.workspace.textDocuments.filter((document) => document.isDirty && pathOf(document));

/** Bytes as this document would show them. */
export const decodeFor = (document: vscode.TextDocument, bytes: Buffer): Thenable<string> =>
  vscode.workspace.decode(bytes, { encoding: document.encoding });

export const count = (amount: number, noun: string): string => `${amount} ${noun}${amount === 1 ? "" : "s"}`;

/** A few lines for the detail of a dialog. */
export function shortList(lines: string[], shown = 10): string {
  const more = lines.length > shown ? [`and ${lines.length - shown} more`] : [];
  return [...lines.slice(0, shown), ...more].join("\n");
}
