import type { Row, RowOf } from "../../src/messages/rows";

/** Commands that only read, search and list, with the thoughts between them. */
export type Looks = [RowOf<"command">, ...RowOf<"command" | "reasoning">[]];

const isBlank = (row: Row) =>
  (row.kind === "reasoning" || (row.kind === "agent" && !row.questions)) && !row.text;

/** The rows as they are drawn: without the blank ones, and each run of looks as one. */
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
