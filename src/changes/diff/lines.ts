import { diffArrays } from "diff";

/** Each line keeps its ending, so that joining them gives the text back. */
export const splitLines = (text: string): string[] => text.match(/[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+/g) ?? [];

export const endingOf = (line: string): string => /\r?\n$|\r$/.exec(line.slice(-2))?.[0] ?? "";
export const withoutEnding = (line: string): string => line.slice(0, line.length - endingOf(line).length);

/** Replaces the lines from `start` up to `end` with `length` new lines. */
export interface Edit {
  start: number;
  end: number;
  length: number;
}

/** Beyond this many moved lines an exact diff would block the host, so the range counts as rewritten. */
const MAX_EDIT_LENGTH = 800;

export function diffLines(from: string[], to: string[]): Edit[] {
  let head = 0;
  while (head < from.length && from[head] === to[head]) head++;
  let tail = 0;
  const rest = Math.min(from.length, to.length) - head;
  while (tail < rest && from.at(-1 - tail) === to.at(-1 - tail)) tail++;
  const [old, now] = [from.slice(head, from.length - tail), to.slice(head, to.length - tail)];

  const edits: Edit[] = [];
  let [oldNext, nowNext] = [0, 0];
  for (const [oldAt, nowAt] of [...commonLines(old, now), [old.length, now.length] as const]) {
    if (oldAt > oldNext || nowAt > nowNext) {
      edits.push({ start: head + oldNext, end: head + oldAt, length: nowAt - nowNext });
    }
    [oldNext, nowNext] = [oldAt + 1, nowAt + 1];
  }
  return edits;
}

/** The positions of matching lines. Lines that only one side has are dropped first, to make rewrites cheap. */
function* commonLines(old: string[], now: string[]): Generator<readonly [number, number]> {
  const shared = (lines: string[], other: Set<string>) =>
    lines.flatMap((line, at) => (other.has(line) ? [{ line, at }] : []));
  const [left, right] = [shared(old, new Set(now)), shared(now, new Set(old))];
  const parts = diffArrays(left, right, {
    comparator: (a, b) => a.line === b.line,
    maxEditLength: MAX_EDIT_LENGTH,
  });
  let [leftAt, rightAt] = [0, 0];
  for (const { added, removed, count } of parts ?? []) {
    for (let index = 0; index < count && !added && !removed; index++) {
      const [a, b] = [left[leftAt + index], right[rightAt + index]];
      if (a && b) yield [a.at, b.at];
    }
    if (!added) leftAt += count;
    if (!removed) rightAt += count;
  }
}

/** A file's bytes as lines, without a guess at its encoding: `toBytes` gives every byte back. */
export interface RawText {
  bom: string;
  lines: string[];
}

const [utf8, utf16le, utf16be] = ["\xef\xbb\xbf", "\xff\xfe", "\xfe\xff"];
export const isWide = ({ bom }: RawText): boolean => bom === utf16le || bom === utf16be;

/** Undefined means binary. */
export function toRawText(bytes: Buffer): RawText | undefined {
  const start = bytes.toString("latin1", 0, 3);
  const bom = [utf8, utf16le, utf16be].find((mark) => start.startsWith(mark)) ?? "";
  const body = bytes.subarray(bom.length);
  if (bom === "" || bom === utf8) {
    return body.includes(0) ? undefined : { bom, lines: splitLines(body.toString("latin1")) };
  }
  if (body.length % 2 === 1) return undefined;
  return {
    bom,
    lines: splitLines((bom === utf16be ? Buffer.from(body).swap16() : body).toString("utf16le")),
  };
}

export function toBytes(text: RawText): Buffer {
  const body = Buffer.from(text.lines.join(""), isWide(text) ? "utf16le" : "latin1");
  return Buffer.concat([Buffer.from(text.bom, "latin1"), text.bom === utf16be ? body.swap16() : body]);
}
