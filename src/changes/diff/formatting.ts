import { applyEdits } from "./hunks";
import { diffLines } from "./lines";
import type { Resolve } from "./merge";

/** Formatters move white space, add or drop semicolons and commas, and swap one kind of quote for the other. */
const unformatted = (lines: string[]) =>
  lines
    .join("")
    .replace(/[ \t\r\n;,]/g, "")
    .replaceAll("'", '"');

export const differsOnlyInFormatting = (a: string[], b: string[]): boolean =>
  unformatted(a) === unformatted(b);

/** Takes their side of lines that were only reformatted. Where lines match one to one, the others keep their formatting. */
export const overFormatting: Resolve = (mine, theirs, base) => {
  const lineByLine =
    mine.length === base.length &&
    mine.every((line, at) => differsOnlyInFormatting([line], [base[at] ?? ""]));
  return lineByLine ? applyEdits(mine, theirs, diffLines(base, theirs), () => true) : theirs;
};
