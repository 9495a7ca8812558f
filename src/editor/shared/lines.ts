import * as vscode from "vscode";
import type { Range } from "../../changes";

/** The range that displays some lines. Where there are none, it is the next line, or the file's last. */
export function rangeOf(document: vscode.TextDocument, [start, end]: Range): vscode.Range {
  const line = (at: number) => document.lineAt(Math.min(at, document.lineCount - 1)).range;
  return line(start).union(line(Math.max(start, end - 1)));
}

/** A selection that ends at the start of a line does not include that line. */
export const linesOf = ({ start, end }: vscode.Range): Range => [
  start.line,
  Math.max(start.line + 1, end.line + Number(end.character > 0)),
];
