import { stat } from "node:fs/promises";
import path from "node:path";
import * as vscode from "vscode";
import { afterMoves } from "../../base/moves";
import { isInside, realPath } from "../../base/paths";
import { type FilePlace, parseLink } from "../../messages/links";
import { confirm } from "../shared/dialogs";
import { openExternal } from "../shared/external";
import { isInWorkspace, nameOf, uriOf, worktreeAt } from "../shared/paths";
import { citedFiles, type Place } from "./citedFiles";
import { isDiagram, showDiagram } from "./diagramTab";
import type { Target } from "./feature";

/** Any text can name a path, so only a real one in the workspace, or among the user's attachments, is used unasked. */
export const isAtHand = (real: string, { store }: Target["session"]): boolean =>
  isInWorkspace(real) || isInside(realPath(store.dir), real);

/** A reply from before a move has the old path. In a worktree's thread, a path in the folder means the worktree's copy. */
export function asMeantBy({ checkout, moves }: Target["thread"], readings: FilePlace[]): FilePlace[] {
  const all = [...readings, ...afterMoves(readings, moves)];
  const own = checkout.worktree ? all.map((each) => ({ ...each, path: checkout.own(each.path) })) : [];
  return [...new Map([...own, ...all].map((each) => [each.path, each])).values()];
}

/** The Explorer has no worktrees, so one's folder is shown for picking a file. */
async function showFolder(uri: vscode.Uri, viewColumn: vscode.ViewColumn): Promise<void> {
  if (!worktreeAt(uri.fsPath)) return vscode.commands.executeCommand("revealInExplorer", uri);
  const [picked] = (await vscode.window.showOpenDialog({ defaultUri: uri, title: nameOf(uri.fsPath) })) ?? [];
  if (picked) await vscode.commands.executeCommand("vscode.open", picked, { viewColumn });
}

/** Undefined if the user picks none. */
async function choose(places: Place[], cited: string): Promise<Place | undefined> {
  if (places.length === 0) throw new Error(`There is no file ${cited}. It may have been moved or deleted.`);
  if (places.length === 1) return places[0];
  const items = places.map((place) => ({
    label: path.basename(place.path),
    description: nameOf(path.dirname(place.path)),
    iconPath: vscode.ThemeIcon.File,
    place,
  }));
  const options = {
    placeHolder: `Several files match ${cited}. Choose one to open.`,
    matchOnDescription: true,
  };
  return (await vscode.window.showQuickPick(items, options))?.place;
}

export async function openLink(
  { session, thread }: Target,
  href: string,
  viewColumn: vscode.ViewColumn,
): Promise<void> {
  if (isDiagram(href)) return showDiagram(href, viewColumn);
  const link = parseLink(href);
  if (!link) throw new Error("Only files, web pages and mail addresses can be opened from here.");
  if (link.kind === "external") return openExternal(link.url);

  const places = await citedFiles(asMeantBy(thread, link.readings), thread.status.folders);
  const place = await choose(places, link.readings[0]?.path ?? href);
  if (!place) return;
  const inside = isAtHand(place.real, session);
  if (!inside && !(await confirm("Open a file outside the workspace?", place.real, "Open"))) return;

  const uri = uriOf(place.path);
  if ((await stat(place.real)).isDirectory()) return showFolder(uri, viewColumn);
  const position = place.line ? new vscode.Position(place.line - 1, (place.column ?? 1) - 1) : undefined;
  const { line = 0, lastLine = 0 } = place;
  const end = lastLine > line ? new vscode.Position(lastLine - 1, Number.MAX_SAFE_INTEGER) : undefined;
  const options: vscode.TextDocumentShowOptions = {
    selection: position && new vscode.Range(position, end ?? position),
    viewColumn,
  };
  await vscode.commands.executeCommand("vscode.open", uri, options);
}
