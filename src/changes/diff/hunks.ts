import { type Edit, endingOf, splitLines } from "./lines";
import { type Range, regions, sameLines, userEdits } from "./merge";

/** One unreviewed change, placed in a document that the user may have typed in since. */
export interface Hunk {
  /** Its lines in the document. Empty where Codex only removed lines. */
  lines: Range;
  oldLines: string[];
  /** Its lines in the file as Codex left it. `Marks` identifies the hunk by this range. */
  key: Range;
}

/** A marked file before and after Codex changed it, with the edits that turn `after` into `before`. */
export interface MarkedText {
  after: string;
  before: string;
  edits: Edit[];
}

/** Finds Codex's changes in the document. The user's own edits, and changes reverted by hand, are left out. */
export function locateHunks({ after, before, edits }: MarkedText, document: string): Hunk[] {
  const [old, now] = [splitLines(before), splitLines(document)];
  return regions(userEdits(splitLines(after), now), edits)
    .filter(({ changedBy }) => changedBy.has("theirs"))
    .map(({ base, mine, theirs }) => ({
      lines: mine,
      oldLines: old.slice(...theirs),
      key: base,
    }))
    .filter(({ lines, oldLines }) => !sameLines(now.slice(...lines), oldLines));
}

/** The document as it would be if all of these hunks were undone. */
export function withOldLines(document: string, hunks: Hunk[]): string {
  const now = splitLines(document);
  const parts = hunks.map(({ lines, oldLines }, at) => [
    ...now.slice(hunks[at - 1]?.lines[1], lines[0]),
    ...oldLines,
  ]);
  const lines = [...parts, now.slice(hunks.at(-1)?.lines[1])].flat();
  return lines.map((line, at) => (endingOf(line) || at === lines.length - 1 ? line : `${line}\n`)).join("");
}

/** Applies to `after` only the `chosen` ones of the edits that turn it into `before`. */
export function applyEdits(
  after: string[],
  before: string[],
  edits: Edit[],
  chosen: (edit: Edit) => boolean,
) {
  const parts: string[][] = [];
  let [next, shift] = [0, 0];
  for (const edit of edits) {
    const { start, end, length } = edit;
    if (chosen(edit)) {
      parts.push(after.slice(next, start), before.slice(start + shift, start + shift + length));
      next = end;
    }
    shift += length - (end - start);
  }
  return [...parts, after.slice(next)].flat();
}

export const isWithin = ({ start, end }: Edit, [from, to]: Range): boolean =>
  start === end && from !== to ? from < start && end < to : from <= start && end <= to;
