import { realpath, stat } from "node:fs/promises";
import path from "node:path";
import * as vscode from "vscode";
import { expandHome, isInside, realPath } from "../../base/paths";
import { type FilePlace, parseLink } from "../../messages/links";
import { confirm } from "../shared/dialogs";
import { uriOf } from "../shared/paths";
import type { Target } from "../target";

async function firstExisting(readings: FilePlace[], { thread }: Target) {
  for (const reading of readings) {
    for (const folder of thread.folders) {
      const file = path.resolve(folder, expandHome(reading.path, thread.session.host.home));
      const real = await realpath(file).catch(() => undefined);
      if (real) return { ...reading, path: file, real };
    }
  }
  return undefined;
}

/** By its text, since a Uri would decode what is escaped in the query. */
export async function openExternal(url: string): Promise<void> {
  if (parseLink(url)?.kind !== "external") {
    throw new Error(`${url} is not a web address, and was not opened.`);
  }
  if (/^https?:/.test(url)) await vscode.commands.executeCommand("vscode.open", url);
  else await vscode.env.openExternal(vscode.Uri.parse(url, true));
}

export async function openLink(target: Target, href: string): Promise<void> {
  const { app, thread } = target;
  const link = parseLink(href);
  if (!link) throw new Error("Only files, web pages and mail addresses can be opened from here.");
  if (link.kind === "external") return openExternal(link.url);

  const place = await firstExisting(link.readings, target);
  if (!place) {
    throw new Error(`There is no file ${link.readings[0]?.path ?? href}. It may have been moved or deleted.`);
  }
  const roots = [...thread.session.host.workspaceFolders(), realPath(thread.session.store.root.dir)];
  const inside = roots.some((root) => isInside(root, place.real));
  if (!inside && !(await confirm("Open a file outside the workspace?", place.real, "Open"))) return;

  const uri = uriOf(place.path);
  if ((await stat(place.real)).isDirectory()) return vscode.commands.executeCommand("revealInExplorer", uri);
  const position = place.line ? new vscode.Position(place.line - 1, (place.column ?? 1) - 1) : undefined;
  const options: vscode.TextDocumentShowOptions = {
    selection: position && new vscode.Range(position, position),
    viewColumn: target.chat === app.chats.sideBar ? vscode.ViewColumn.Active : vscode.ViewColumn.Beside,
  };
  await vscode.commands.executeCommand("vscode.open", uri, options);
}
