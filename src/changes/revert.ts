import { mergeBytes, type Resolve } from "./merge";
import type { Objects } from "./objects";
import { hashOf, isFile, isFolder, makeVersion, modeOf, type Step, type Version } from "./version";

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

/** Joins each step to the previous one if it starts where that ended, and drops steps that change nothing. */
export function joinSteps(steps: Step[]): Step[] {
  const joined: Step[] = [];
  for (const { before, after } of steps) {
    const start = joined.at(-1)?.after === before ? (joined.pop()?.before ?? null) : before;
    if (start !== after) joined.push({ before: start, after });
  }
  return joined;
}
