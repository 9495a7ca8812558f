import { crc32 } from "node:zlib";
import * as z from "zod";
import { diffLines, type Edit, splitLines } from "./lines";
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
export function locateAnchor({ lines, outline }: Anchor, text: string): Range {
  const [before, now] = [outline.match(/.{8}/g) ?? [], checksums(text)];
  const [first, end] = throughEdits(lines, diffLines(before, now));

  // To a diff, lines that were moved are removed here and added elsewhere. Lines that repeat could be any of their copies.
  const own = before.slice(...lines);
  const placesIn = (all: string[]) =>
    [...all.keys()].filter((at) => own.every((line, offset) => all[at + offset] === line));
  const [only, another] = own.length > 0 && placesIn(before).length === 1 ? placesIn(now) : [];
  if (only !== undefined && another === undefined) return [only, only + own.length];
  return [Math.min(first, now.length), Math.min(Math.max(first, end), now.length)];
}

function throughEdits([start, end]: Range, edits: Edit[]): Range {
  const moved: Range = [start, end];
  let shift = 0;
  for (const edit of edits) {
    const replacement: Range = [edit.start + shift, edit.start + shift + edit.length];
    const growth = edit.length - (edit.end - edit.start);
    shift += growth;
    // Where as many lines have taken their place, each stands for one. Otherwise the range takes in all of them.
    const coversLine = (line: number) => growth !== 0 && edit.start <= line && line < edit.end;
    if (edit.end <= start) moved[0] = start + shift;
    else if (coversLine(start)) moved[0] = replacement[0];
    if (edit.end < end) moved[1] = end + shift;
    else if (coversLine(end - 1)) moved[1] = replacement[1];
  }
  return moved;
}
