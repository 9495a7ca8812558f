import { isBlank, type Row, type RowOf } from "../../src/messages/rows";

/** A run of commands that only read, search or list, with the reasoning between them. */
export type Looks = [RowOf<"command">, ...RowOf<"command" | "reasoning">[]];

/** Prepares rows for drawing: drops blank ones, and groups each run of read-only commands into one entry. */
export function groupLooks(rows: Row[]): (Row | Looks)[] {
  const entries: (Row | Looks)[] = [];
  for (const row of rows.filter((each) => !isBlank(each))) {
    if (row.kind !== "command" || !row.looks) {
      entries.push(row);
      continue;
    }
    const at = entries.findLastIndex((each) => Array.isArray(each) || each.kind !== "reasoning");
    const run = entries[at];
    if (Array.isArray(run)) run.push(...(entries.splice(at + 1) as RowOf<"reasoning">[]), row);
    else entries.push([row]);
  }
  return entries;
}
