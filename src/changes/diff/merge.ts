import {
  diffLines,
  type Edit,
  endingOf,
  isWide,
  splitLines,
  toBytes,
  toRawText,
  withoutEnding,
} from "./lines";

export type Range = [start: number, end: number];

/** A range of the base that one side or both changed, with the matching range in each side. */
export interface Region {
  base: Range;
  mine: Range;
  theirs: Range;
  changedBy: Set<"mine" | "theirs">;
}

/** Groups two sets of edits to one base into regions. Unlike in Git, adjacent edits do not conflict. */
export function regions(mine: Edit[], theirs: Edit[]): Region[] {
  const edits = [
    ...mine.map((edit) => ({ ...edit, side: "mine" as const })),
    ...theirs.map((edit) => ({ ...edit, side: "theirs" as const })),
  ].sort((a, b) => a.start - b.start || a.end - b.end);

  const found: Region[] = [];
  const shift = { mine: 0, theirs: 0 };
  for (const { start, end, length, side } of edits) {
    let region = found.at(-1);
    const overlaps = region && (start < region.base[1] || end === region.base[0]);
    if (!region || !overlaps) {
      region = {
        base: [start, end],
        mine: [start + shift.mine, 0],
        theirs: [start + shift.theirs, 0],
        changedBy: new Set(),
      };
      found.push(region);
    }
    shift[side] += length - (end - start);
    region.changedBy.add(side);
    region.base[1] = Math.max(region.base[1], end);
    region.mine[1] = region.base[1] + shift.mine;
    region.theirs[1] = region.base[1] + shift.theirs;
  }
  return found;
}

/** Ignores line endings, since an editor makes them uniform on save and that is not an edit of every line. */
export const userEdits = (base: string[], mine: string[]): Edit[] =>
  diffLines(base.map(withoutEnding), mine.map(withoutEnding));

export const sameLines = (a: string[], b: string[]): boolean =>
  a.length === b.length && a.every((line, at) => withoutEnding(line) === withoutEnding(b[at] ?? ""));

/** What to put where both sides changed the same lines. */
export type Resolve = (mine: string[], theirs: string[], base: string[]) => string[];

export const keepMine: Resolve = (mine) => mine;

export const markBoth =
  (theirName: string, ownName = "Yours"): Resolve =>
  (mine, theirs) => {
    const ending = endingOf([...mine, ...theirs].find(endingOf) ?? "");
    return [`<<<<<<< ${ownName}`, ...mine, "=======", ...theirs, `>>>>>>> ${theirName}${ending}`];
  };

interface Merged<T> {
  merged: T;
  /** False if there was a conflict, which `resolve` settled. */
  clean: boolean;
}

/** Applies to `mine` what changed from `base` to `theirs`. */
function mergeLines(base: string[], mine: string[], theirs: string[], resolve: Resolve): Merged<string[]> {
  const uniform = uniformEnding(mine);
  const converted = uniform !== uniformEnding(base) && base.some(endingOf) ? uniform : undefined;
  const convert = (line: string) => (converted && endingOf(line) ? withoutEnding(line) + converted : line);

  const parts: string[][] = [];
  let clean = true;
  let next = 0;
  for (const region of regions(userEdits(base, mine), diffLines(base, theirs))) {
    if (!region.changedBy.has("theirs")) continue;
    const [own, other] = [mine.slice(...region.mine), theirs.slice(...region.theirs).map(convert)];
    parts.push(mine.slice(next, region.mine[0]));
    next = region.mine[1];
    if (!region.changedBy.has("mine")) parts.push(other);
    else if (sameLines(own, other) || onlyEndsLastLine(base.slice(...region.base), other)) parts.push(own);
    else {
      parts.push(resolve(own, other, base.slice(...region.base).map(convert)));
      clean = false;
    }
  }
  const lines = [...parts, mine.slice(next)].flat();
  const ending = endingOf(lines.find(endingOf) ?? "\n");
  const merged = lines.map((line, at) => (endingOf(line) || at === lines.length - 1 ? line : line + ending));
  return { merged, clean };
}

/** Codex's patches give a file a final newline, which is no reason for a conflict with an edit of its last line. */
function onlyEndsLastLine(base: string[], changed: string[]): boolean {
  const last = base.at(-1);
  return last !== undefined && !endingOf(last) && withoutEnding(changed.join("")) === base.join("");
}

export function uniformEnding(lines: string[]): string | undefined {
  const [first, second] = new Set(lines.map(endingOf).filter(Boolean));
  return second ? undefined : first;
}

export function mergeText(base: string, mine: string, theirs: string, resolve: Resolve): Merged<string> {
  const { merged, clean } = mergeLines(splitLines(base), splitLines(mine), splitLines(theirs), resolve);
  return { merged: merged.join(""), clean };
}

/** The text that differs from `target` in the fewest lines. The first one wins a tie. */
export function closestText(texts: string[], target: string): string | undefined {
  if (texts.includes(target)) return target;
  const lines = splitLines(target);
  const distances = texts.map((text) =>
    userEdits(splitLines(text), lines).reduce((sum, { start, end, length }) => sum + end - start + length, 0),
  );
  return texts[distances.indexOf(Math.min(...distances))];
}

/** Undefined if the versions cannot be merged by line: one is binary, or only some are UTF-16. */
export function mergeBytes(
  base: Buffer,
  mine: Buffer,
  theirs: Buffer,
  resolve: Resolve,
): Merged<Buffer> | undefined {
  const [old, own, other] = [base, mine, theirs].map(toRawText);
  if (!old || !own || !other || isWide(old) !== isWide(own) || isWide(old) !== isWide(other)) {
    return undefined;
  }
  const { merged, clean } = mergeLines(old.lines, own.lines, other.lines, resolve);
  return { merged: toBytes({ bom: own.bom === old.bom ? other.bom : own.bom, lines: merged }), clean };
}
