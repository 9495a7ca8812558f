import type { Matches } from "../../src/messages/transcriptActions";

type Rows = Matches["rows"];

/** One match. Find starts at the newest, so `back` counts from the last one in the row. */
export interface Match {
  row: number;
  back: number;
}

export const countIn = (rows: Rows) => rows.reduce((sum, { count }) => sum + count, 0);

/** From 1, for the oldest. */
export const numberOf = (rows: Rows, { row, back }: Match) =>
  countIn(rows.slice(0, row)) + Math.max(1, (rows[row]?.count ?? 0) - back);

/** The match that is one later or earlier, around the ends. */
export function beside(rows: Rows, match: Match, by: 1 | -1): Match {
  const total = countIn(rows);
  let number = ((numberOf(rows, match) - 1 + by + total) % total) + 1;
  for (const [row, { count }] of rows.entries()) {
    if (number <= count) return { row, back: count - number };
    number -= count;
  }
  return match;
}
