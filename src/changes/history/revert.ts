import { differsOnlyInFormatting, overFormatting } from "../diff/formatting";
import { toRawText } from "../diff/lines";
import { keepMine, mergeBytes, type Resolve } from "../diff/merge";
import type { Objects } from "../snapshots/objects";
import { hashOf, isFile, isFolder, makeVersion, modeOf, type Step, type Version } from "../snapshots/version";

export interface Reverted {
  version: Version;
  /** Why the step cannot be undone cleanly. `version` is then the best result available. */
  conflict?: string;
}

/** Undoes one step in a file that may have been edited since. */
export async function revertStep(
  objects: Objects,
  { before, after }: Step,
  now: Version,
  resolve: Resolve,
): Promise<Reverted> {
  const same = (a: Version, b: Version) => a === b || (isFolder(a) && isFolder(b));
  const stuck = (conflict: string) => ({ version: now, conflict });
  if (same(now, after)) return { version: before };
  if (same(now, before) || before === after) return { version: now };
  if (now === null) return stuck("it has been deleted or moved since");
  if (after === null) return stuck("another file has taken its place");
  if (before === null) {
    const onlyMode = isFile(now) && isFile(after) && hashOf(now) === hashOf(after);
    return onlyMode ? { version: null } : stuck("it would be deleted, but has been edited since");
  }
  if (![before, after, now].every(isFile)) return stuck("it has been replaced since");

  const mode = modeOf(modeOf(now) === modeOf(after) ? before : now);
  const [base, mine, theirs] = [hashOf(after), hashOf(now), hashOf(before)];
  if (mine === base) return { version: makeVersion(mode, theirs) };
  if (theirs === base || theirs === mine) return { version: makeVersion(mode, mine) };
  const result = mergeBytes(
    await objects.get(base),
    await objects.get(mine),
    await objects.get(theirs),
    resolve,
  );
  if (!result) return stuck("it has changed since, and cannot be merged line by line");
  const version = makeVersion(mode, await objects.put(result.merged));
  return result.clean ? { version } : { version, conflict: "the same lines have been edited since" };
}

/** The file without a step, if the only later edits in the step's way are a formatter's. Those go with it. */
export async function revertReformatted(
  objects: Objects,
  step: Step,
  now: Version,
): Promise<Version | undefined> {
  if (now === null || step.after === null || !isFile(now) || !isFile(step.after)) return undefined;
  if (step.before === null) {
    const [a, b] = await Promise.all(
      [now, step.after].map(async (each) => toRawText(await objects.get(hashOf(each)))),
    );
    return a && b && differsOnlyInFormatting(a.lines, b.lines) ? null : undefined;
  }
  const overlaps: boolean[] = [];
  const { version } = await revertStep(objects, step, now, (mine, theirs, base) => {
    overlaps.push(differsOnlyInFormatting(mine, base));
    return overFormatting(mine, theirs, base);
  });
  return overlaps.length > 0 && overlaps.every(Boolean) ? version : undefined;
}

/** Takes as much of a step out of a version as can be, and leaves the lines that were edited since. */
export async function takeBack(objects: Objects, step: Step, from: Version): Promise<Version> {
  return (await revertStep(objects, step, from, keepMine)).version;
}

/** Combines steps into one. Others' edits between them go on both sides, so that a diff shows only the steps. */
export async function netStep(objects: Objects, steps: Step[]): Promise<Step> {
  const after = steps.at(-1)?.after ?? null;
  let before = after;
  for (const step of joinSteps(steps).reverse()) {
    const { version, conflict } = await revertStep(objects, step, before, keepMine);
    before = conflict ? step.before : version;
  }
  return { before, after };
}

/** Splits an undo of some lines among the steps that had written them. A step that it left alone has no share. */
export async function sharesOf<T extends Step>(
  objects: Objects,
  steps: T[],
  undo: Step,
): Promise<[T, Step][]> {
  const shares: [T, Step][] = [];
  let { before } = undo;
  for (const step of steps.toReversed()) {
    if (before === undo.after) break;
    // What the undo would still change without this step belongs to the earlier steps.
    const earlier = {
      before: await takeBack(objects, step, before),
      after: await takeBack(objects, step, undo.after),
    };
    const rest = step === steps[0] ? undo.after : await takeBack(objects, earlier, undo.after);
    if (rest !== before) shares.push([step, { before, after: rest }]);
    before = rest;
  }
  return shares;
}

/** Joins each step to the previous one if it starts where that ended, and drops steps that change nothing. */
export function joinSteps(steps: Step[]): Step[] {
  const joined: Step[] = [];
  for (const { before, after } of steps) {
    const start = joined.at(-1)?.after === before ? (joined.pop()?.before ?? null) : before;
    if (start !== after) joined.push({ before: start, after });
  }
  return joined;
}
