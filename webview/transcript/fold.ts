import type { Row, RowOf } from "../../src/messages/rows";

/** A run of commands that only read, search or list, with the reasoning between them. */
export type Looks = [RowOf<"command">, ...RowOf<"command" | "reasoning">[]];

const isBlank = (row: Row) =>
  (row.kind === "reasoning" || (row.kind === "agent" && !row.questions)) && !row.text;

/** Prepares rows for drawing: drops blank ones, and groups each run of read-only commands into one entry. */
export function fold(rows: Row[]): (Row | Looks)[] {
  const folded: (Row | Looks)[] = [];
  for (const row of rows.filter((each) => !isBlank(each))) {
    if (row.kind !== "command" || !row.looks) {
      folded.push(row);
      continue;
    }
    const at = folded.findLastIndex((each) => Array.isArray(each) || each.kind !== "reasoning");
    const run = folded[at];
    if (Array.isArray(run)) run.push(...(folded.splice(at + 1) as RowOf<"reasoning">[]), row);
    else folded.push([row]);
  }
  return folded;
}
