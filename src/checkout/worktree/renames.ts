import path from "node:path";
import { contentOf, inverse, isFile, type Objects, revertStep, type Step, type Version } from "../../changes";
import { isSame } from "./differences";

/** As in Git, two files are one if they share half of their lines. */
const LEAST_SHARED = 0.5;
/** Past this many new files, only one with the same name or the same bytes is taken for the renamed file. */
const MAX_COMPARED = 500;

export interface Followed {
  /** What to do in the target, by its own names. */
  incoming: Map<string, Step>;
  /** The target's new name for each file that it has renamed. */
  renamed: Map<string, string>;
}

interface Target {
  fileAt(name: string): Promise<Version>;
  /** What has changed there since its base. It is asked only if a changed file is missing. */
  steps(): Promise<Map<string, Step>>;
}

/** Has one side's edits follow a file that the other side has renamed. Otherwise that is a conflict with a deletion. */
export async function followRenames(
  objects: Objects,
  steps: Map<string, Step>,
  target: Target,
): Promise<Followed> {
  const followed: Followed = { incoming: new Map(steps), renamed: new Map() };
  const addedHere = additionsIn(steps);
  let addedThere: Map<string, string> | undefined;

  for (const [name, { before, after }] of steps) {
    if (before === null || !isFile(before)) continue;
    const theirs = await target.fileAt(name).catch(() => before);
    if (after === null && isFile(theirs) && !isSame(before, theirs)) {
      const [to, version] = (await takeClosest(objects, name, before, addedHere)) ?? [];
      if (!to || !version || (await target.fileAt(to)) !== null) continue;
      const merged = await revertStep(objects, inverse({ before, after: version }), theirs, (own) => own);
      if (merged.conflict) continue;
      followed.incoming
        .set(name, { before: theirs, after: null })
        .set(to, { before: null, after: merged.version });
    } else if (theirs === null && isFile(after)) {
      addedThere ??= additionsIn(await target.steps());
      const [to] = (await takeClosest(objects, name, before, addedThere)) ?? [];
      if (!to || steps.has(to)) continue;
      followed.incoming.delete(name);
      followed.incoming.set(to, { before, after });
      followed.renamed.set(name, to);
    }
  }
  return followed;
}

const additionsIn = (steps: Map<string, Step>) =>
  new Map(
    [...steps].flatMap(([name, { before, after }]) =>
      before === null && after !== null && isFile(after) ? [[name, after] as const] : [],
    ),
  );

/** Takes the file that is most like this one out of `added`. A tie is no answer, unless one has kept the name. */
async function takeClosest(
  objects: Objects,
  name: string,
  version: string,
  added: Map<string, string>,
): Promise<[string, string] | undefined> {
  const linesOf = async (of: string) =>
    (await objects.get(contentOf(of) ?? "")).toString("latin1").match(/[^\r\n]+/g) ?? [];
  const own = await linesOf(version);
  const scored: { file: [string, string]; score: number }[] = [];
  for (const file of added) {
    const hasName = path.posix.basename(file[0]) === path.posix.basename(name);
    if (added.size > MAX_COMPARED && !hasName && contentOf(file[1]) !== contentOf(version)) continue;
    const shared = shareOf(own, await linesOf(file[1]));
    if (shared >= LEAST_SHARED) scored.push({ file, score: shared + (hasName ? Number.EPSILON : 0) });
  }
  const [best, second] = scored.sort((a, b) => b.score - a.score);
  if (!best || best.score === second?.score) return undefined;
  added.delete(best.file[0]);
  return best.file;
}

/** How much of the longer text is in both, by the length of their lines. */
function shareOf(a: string[], b: string[]): number {
  const size = (lines: string[]) => lines.reduce((sum, line) => sum + line.length, 0);
  const left = new Map<string, number>();
  for (const line of a) left.set(line, (left.get(line) ?? 0) + 1);
  const shared = b.filter((line) => {
    const count = left.get(line) ?? 0;
    left.set(line, count - 1);
    return count > 0;
  });
  return size(shared) / Math.max(size(a), size(b), 1);
}
