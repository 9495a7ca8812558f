import { MAX_DIFF_BYTES } from "./fileChanges";
import { applyEdits, type Hunk, isWithin } from "./hunks";
import { diffLines, isWide, toBytes, toRawText } from "./lines";
import type { Objects } from "./objects";
import { contentOf, makeVersion, modeOf, type Step, type Version } from "./version";

/**
 * A mark's two versions as lines, with the edits from `after` to `before`. Undefined if they cannot be
 * compared by line: one is binary or too large, or only one is UTF-16.
 */
export async function sidesOf(objects: Objects, { before: old, after: now }: Step) {
  const read = async (of: Version) => {
    const hash = contentOf(of);
    const bytes = hash ? await objects.get(hash) : Buffer.alloc(0);
    return bytes.length > MAX_DIFF_BYTES ? undefined : toRawText(bytes);
  };
  const [before, after] = await Promise.all([read(old), read(now)]);
  if (!before || !after || (old !== null && isWide(before) !== isWide(after))) return undefined;
  return { before, after, edits: diffLines(after.lines, before.lines) };
}

/** The file as Codex left it, with only one hunk taken back, or all but that one. */
export async function takenBack(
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
