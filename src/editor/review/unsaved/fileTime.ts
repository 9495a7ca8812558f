import { type Stats, statSync, utimesSync } from "node:fs";
import type * as vscode from "vscode";
import { textOnDisk } from "./fileText";

export function statsOf(file: string): Stats | undefined {
  try {
    return statSync(file);
  } catch {
    return undefined;
  }
}

/**
 * VS Code refuses to save over a file that is newer than the one it read, and cannot be told that the
 * editor holds its changes. So this sets the file's time back, if its text is still `merged`.
 * The result puts the time right again, unless something has written the file since.
 */
export function backdate(document: vscode.TextDocument, merged: string, timeMs: number): () => void {
  const file = document.uri.fsPath;
  const real = statsOf(file);
  if (!real || textOnDisk(document) !== merged) return () => undefined;
  utimesSync(file, real.atime, new Date(timeMs));
  const { mtimeMs } = statSync(file);
  // If something wrote the file since the check above, make it look new again so that VS Code asks before saving.
  if (textOnDisk(document) !== merged) {
    utimesSync(file, real.atime, new Date());
    return () => undefined;
  }
  return () => {
    if (statsOf(file)?.mtimeMs === mtimeMs) utimesSync(file, real.atime, real.mtime);
  };
}
