import * as vscode from "vscode";
import { realPath } from "../../../base/paths";
import type { Hunk } from "../../../changes";
import { rangeOf } from "../../shared/lines";
import { pathOf } from "../../shared/paths";
import { schemes } from "../../shared/schemes";
import type { MarkedFiles } from "./files";

/** Where the user is, as far as a review is concerned. */
export interface Cursor {
  path: string;
  /** The tab, if it is a diff that a review has opened. */
  diff: vscode.Tab | undefined;
  /** That of the file itself. A deleted or a binary file has none. */
  editor: vscode.TextEditor | undefined;
  hunks: Hunk[];
  line: number;
  /** The position among `hunks` of the one at the cursor, or -1. */
  index: number;
}

/** By a diff's title, its file. VS Code does not say what a tab with two images shows. */
export const reviewDiffs = new Map<string, string>();

export function fileInReviewDiff({ input, label }: vscode.Tab): string | undefined {
  if (!(input instanceof vscode.TabInputTextDiff)) return reviewDiffs.get(label);
  const isOurs = [input.original, input.modified].some(({ scheme }) => scheme === schemes.original);
  return reviewDiffs.get(label) ?? (isOurs ? realPath(input.modified.fsPath) : undefined);
}

export async function readCursor(files: MarkedFiles): Promise<Cursor | undefined> {
  const [tab, active] = [vscode.window.tabGroups.activeTabGroup.activeTab, vscode.window.activeTextEditor];
  const inDiff = tab && fileInReviewDiff(tab);
  const path = inDiff ?? (active && pathOf(active.document));
  if (!path) return undefined;
  const editor = editorOf(path, !!inDiff);
  const document = editor?.document ?? vscode.workspace.textDocuments.find((each) => pathOf(each) === path);
  const hunks = document ? await files.hunksOf(document) : [];
  const line =
    active?.document.uri.scheme === schemes.original
      ? fromOldLine(hunks, active.selection.active.line)
      : (editor?.selection.active.line ?? 0);
  return {
    path,
    diff: inDiff ? tab : undefined,
    editor,
    hunks,
    line,
    index: editor ? hunkAt(hunks, line) : -1,
  };
}

/** The focus may be on a diff's left side or in a comment. Undefined if the file is shown twice and it could be either. */
function editorOf(path: string, inDiff: boolean): vscode.TextEditor | undefined {
  const { activeTextEditor: active, visibleTextEditors, tabGroups } = vscode.window;
  if (active && pathOf(active.document) === path) return active;
  const [only, another] = visibleTextEditors.filter(
    ({ document, viewColumn }) =>
      pathOf(document) === path && (viewColumn ? viewColumn === tabGroups.activeTabGroup.viewColumn : inDiff),
  );
  return another ? undefined : only;
}

export function isOnScreen(editor: vscode.TextEditor | undefined, { lines }: Hunk): boolean {
  if (!editor) return false;
  const { start, end } = rangeOf(editor.document, lines);
  return editor.visibleRanges.some((range) => range.start.line <= end.line && start.line <= range.end.line);
}

/** A removal has no line of its own, so those on both sides of it count. */
export function hunkAt(hunks: Hunk[], line: number): number {
  const within = hunks.findIndex(
    ({ lines: [start, end] }) => start <= line && line < Math.max(end, start + 1),
  );
  return within >= 0
    ? within
    : hunks.findIndex(({ lines: [start, end] }) => start === end && line === start - 1);
}

/** The line of the file that stands for a line on the left of its diff. */
function fromOldLine(hunks: Hunk[], oldLine: number): number {
  let line = oldLine;
  for (const { lines, oldLines } of hunks) {
    const [start, end] = lines;
    if (line < start) break;
    if (line < start + oldLines.length) return start;
    line += end - start - oldLines.length;
  }
  return line;
}
