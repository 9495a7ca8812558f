import { KEPT_BAR, replaceLiterals } from "./maths";

const BARE_BAR = /(?<!\\)\|/g;
const HEAD = /^.*\n {0,3}(?=.*\|)([|:-][|: \t-]*)(?:\n|$)/;

const cellCount = (row: string) =>
  row
    .trim()
    .replace(/^\||(?<!\\)\|$/g, "")
    .split(BARE_BAR).length;

/**
 * The lines that may be a table, with the bars inside code and formulas made harmless. Models seldom escape those
 * of `string | null` or `\(O(|V|)\)`, and the row's last cells would be dropped. In a formula `\|` is a norm.
 */
export function withBarsKept(source: string): string | undefined {
  const ruler = HEAD.exec(source)?.[1];
  if (!ruler) return undefined;
  const columns = cellCount(ruler);
  const rows = source.split("\n").map((row) => {
    const overfull = cellCount(row) > columns;
    return replaceLiterals(row, (literal, kind) => {
      if (kind === "maths") return literal.replace(overfull ? /\|/g : /(?<=\\)\|/g, KEPT_BAR);
      return overfull ? literal.replace(BARE_BAR, "\\|") : literal;
    });
  });
  return rows.join("\n");
}
