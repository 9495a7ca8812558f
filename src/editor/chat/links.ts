import { realpath, stat } from "node:fs/promises";
import { homedir } from "node:os";
import path from "node:path";
import * as vscode from "vscode";
import { expandHome, isInside, realPath } from "../../base/paths";
import { type FilePlace, parseLink } from "../../messages/links";
import type { Thread } from "../../threads";
import { confirm } from "../shared/dialogs";
import { openExternal } from "../shared/external";
import { isInWorkspace, uriOf } from "../shared/paths";
import type { Target } from "./feature";

async function firstExisting(readings: FilePlace[], thread: Thread) {
  for (const reading of readings) {
    for (const folder of thread.status.folders) {
      const file = path.resolve(folder, expandHome(reading.path, homedir()));
      const real = await realpath(file).catch(() => undefined);
      if (real) return { ...reading, path: file, real };
    }
  }
  return undefined;
}

export async function openLink(
  { session, thread }: Target,
  href: string,
  viewColumn: vscode.ViewColumn,
): Promise<void> {
  const link = parseLink(href);
  if (!link) throw new Error("Only files, web pages and mail addresses can be opened from here.");
  if (link.kind === "external") return openExternal(link.url);

  const place = await firstExisting(link.readings, thread);
  if (!place) {
    throw new Error(`There is no file ${link.readings[0]?.path ?? href}. It may have been moved or deleted.`);
  }
  const inside = isInWorkspace(place.real) || isInside(realPath(session.store.dir), place.real);
  if (!inside && !(await confirm("Open a file outside the workspace?", place.real, "Open"))) return;

  const uri = uriOf(place.path);
  if ((await stat(place.real)).isDirectory()) return vscode.commands.executeCommand("revealInExplorer", uri);
  const position = place.line ? new vscode.Position(place.line - 1, (place.column ?? 1) - 1) : undefined;
  const { line = 0, lastLine = 0 } = place;
  const end = lastLine > line ? new vscode.Position(lastLine - 1, Number.MAX_SAFE_INTEGER) : undefined;
  const options: vscode.TextDocumentShowOptions = {
    selection: position && new vscode.Range(position, end ?? position),
    viewColumn,
  };
  await vscode.commands.executeCommand("vscode.open", uri, options);
}
