import { crc32 } from "node:zlib";
import * as z from "zod";
import { diffLines, splitLines } from "./lines";
import type { Range } from "./merge";

/** Some lines of a text, in a form that finds them again whoever has edited it meanwhile. */
export const anchor = z.object({
  /** From the first, counted from 0, up to the one after the last. */
  lines: z.tuple([z.number(), z.number()]),
  /** A checksum of each line of the whole text, eight hex digits each. */
  outline: z.string(),
});
export type Anchor = z.infer<typeof anchor>;

/** Indentation is left out, so that wrapping some code in a block does not lose it. */
const checksums = (text: string) =>
  splitLines(text).map((line) => crc32(line.trim()).toString(16).padStart(8, "0"));

export const anchorAt = (text: string, lines: Range): Anchor => ({
  lines,
  outline: checksums(text).join(""),
});

/** Where the lines are in another version of the text: unchanged, moved, or rewritten. Empty if they were removed. */
export function locateAnchor({ lines: [start, end], outline }: Anchor, text: string): Range {
  const [before, now] = [outline.match(/.{8}/g) ?? [], checksums(text)];
  const edits = diffLines(before, now);
  let [first, last] = [start, end];
  let shift = 0;
  for (const edit of edits) {
    const [from, to] = [edit.start + shift, edit.start + shift + edit.length];
    // Where as many lines have taken their place, each stands for one.
    const oneForOne = edit.length === edit.end - edit.start;
    shift += edit.length - (edit.end - edit.start);
    if (edit.end <= start) first = start + shift;
    else if (edit.start <= start && !oneForOne) first = from;
    if (edit.end < end || (edit.end === end && edit.start < end)) last = end + shift;
    else if (edit.start < end && !oneForOne) last = to;
  }

  // To a diff, lines that were moved are removed here and added elsewhere.
  const own = before.slice(start, end);
  const isAt = (at: number) => own.every((line, offset) => now[at + offset] === line);
  const only = (lines: string[]) => {
    const found = [...lines.keys()].filter((at) => own.every((line, offset) => lines[at + offset] === line));
    return found.length === 1 ? found[0] : undefined;
  };
  const movedTo = own.length > 0 && !isAt(first) && only(before) !== undefined ? only(now) : undefined;
  if (movedTo !== undefined) return [movedTo, movedTo + own.length];
  return [Math.min(first, now.length), Math.min(Math.max(first, last), now.length)];
}
