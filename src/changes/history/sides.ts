import { applyEdits, type Hunk, isWithin } from "../diff/hunks";
import { diffLines, isWide, toBytes, toRawText } from "../diff/lines";
import type { Objects } from "../snapshots/objects";
import { contentOf, makeVersion, modeOf, type Step, type Version } from "../snapshots/version";

/** Larger files are shown without line counts or marks, like binary ones. */
const MAX_DIFF_BYTES = 1024 * 1024;

/** Lines added and removed. Null for a binary file. */
export type Lines = [added: number, removed: number] | null;

/**
 * A step's two versions as lines, with the edits from `after` to `before`. Undefined if they cannot be
 * compared by line: one is binary or too large, or only one is UTF-16.
 */
export async function sidesOf(objects: Objects, { before: old, after: now }: Step) {
  const read = async (of: Version) => {
    const hash = contentOf(of);
    const bytes = hash ? await objects.get(hash) : Buffer.alloc(0);
    return bytes.length > MAX_DIFF_BYTES ? undefined : toRawText(bytes);
  };
  const [before, after] = await Promise.all([read(old), read(now)]);
  if (!before || !after || (old !== null && now !== null && isWide(before) !== isWide(after))) {
    return undefined;
  }
  return { before, after, edits: diffLines(after.lines, before.lines) };
}

export async function countLines(objects: Objects, step: Step): Promise<Lines> {
  if (contentOf(step.before) === contentOf(step.after)) return [0, 0];
  const sides = await sidesOf(objects, step).catch(() => undefined);
  return (
    sides?.edits.reduce<[number, number]>(
      ([added, removed], { start, end, length }) => [added + end - start, removed + length],
      [0, 0],
    ) ?? null
  );
}

/** The file as Codex left it, with only one hunk taken back, or all but that one. */
export async function withoutHunks(
  objects: Objects,
  of: Step,
  which: "only" | "all but",
  hunk: Hunk,
): Promise<Version> {
  const sides = await sidesOf(objects, of);
  if (!sides || of.after === null) return which === "only" ? of.before : of.after;
  const { before, after, edits } = sides;
  const chosen = new Set(edits.filter((edit) => isWithin(edit, hunk.key) === (which === "only")));
  if (chosen.size === 0) return of.after;
  if (chosen.size === edits.length) return of.before;
  const lines = applyEdits(after.lines, before.lines, edits, (edit) => chosen.has(edit));
  return makeVersion(modeOf(of.after), await objects.put(toBytes({ bom: after.bom, lines })));
}
