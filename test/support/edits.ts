import fc from "fast-check";
import { splitLines } from "../../src/changes";

export const splice = fc.record({ at: fc.nat(12), remove: fc.nat(2), add: fc.nat(2), common: fc.boolean() });

/** Each new line is unique and names its author. Some come with a line that repeats, to mislead the diff. */
export function editor() {
  let serial = 0;
  return (text, author, { at, remove, add, common }) => {
    const lines = splitLines(text);
    const added = Array.from({ length: add }, () => `${author} ${++serial}${serial % 5 ? "\n" : "\r\n"}`);
    lines.splice(at % (lines.length + 1), remove, ...added, ...(common ? ["}\n"] : []));
    return lines.join("");
  };
}
export const original = "a\n}\nb\nc\n}\nd\ne\nf\n}\n";
export const linesBy = (author, text) => splitLines(text).filter((line) => line.startsWith(author));
