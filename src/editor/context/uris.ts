import { realpathSync } from "node:fs";
import path from "node:path";
import * as vscode from "vscode";
import { isInside } from "../../files/paths";

export function realPathOf(uri: vscode.Uri): string {
  try {
    return realpathSync.native(uri.fsPath);
  } catch {
    return uri.fsPath;
  }
}

/** A real path as the editor knows it, which differs when the folder was opened through a link. */
export function uriOf(real: string): vscode.Uri {
  for (const { uri } of vscode.workspace.workspaceFolders ?? []) {
    const folder = realPathOf(uri);
    if (isInside(folder, real)) return vscode.Uri.file(path.join(uri.fsPath, path.relative(folder, real)));
  }
  return vscode.Uri.file(real);
}
