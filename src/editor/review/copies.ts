import path from "node:path";
import * as vscode from "vscode";
import type { Comparison, FolderChanges } from "../../changes";
import { uriOf } from "../shared/paths";
import { schemes } from "../shared/schemes";
import { registerReadOnlyFiles } from "./readOnlyFiles";

/** The URI of a stored copy of a file. It includes the content's hash, so an open diff survives a reload. */
export const copyUri = (file: string, hash: string | undefined): vscode.Uri =>
  uriOf(file).with({ scheme: schemes.checkpoint, query: hash ?? "" });

/** A file system, not a text provider, so that VS Code decodes the bytes and shows images. */
export function registerCopies(folders: Set<FolderChanges>): vscode.Disposable {
  return registerReadOnlyFiles(schemes.checkpoint, async (uri) => {
    if (uri.query === "") return Buffer.alloc(0);
    return Promise.any([...folders].map((folder) => folder.read(uri.query))).catch(() => {
      throw vscode.FileSystemError.FileNotFound(uri);
    });
  });
}

/** With `live`, the right side is the file itself, and can be edited. */
const rightOf = ({ path: file, right }: Comparison, live: boolean) =>
  live && right ? uriOf(file) : copyUri(file, right);

export async function showComparison(title: string, comparison: Comparison, live = false): Promise<void> {
  const { path: file, left } = comparison;
  const name = `${path.basename(file)} (${title})`;
  await vscode.commands.executeCommand("vscode.diff", copyUri(file, left), rightOf(comparison, live), name);
}

export async function showComparisons(title: string, comparisons: Comparison[], live = false): Promise<void> {
  const rows = comparisons.map((each) => [
    uriOf(each.path),
    each.left && copyUri(each.leftPath ?? each.path, each.left),
    each.right && rightOf(each, live),
  ]);
  await vscode.commands.executeCommand("vscode.changes", title, rows);
}
