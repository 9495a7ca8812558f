import { constants } from "node:fs";
import { splitLines } from "../diff/lines";
import { keepMine, userEdits } from "../diff/merge";
import { editsOf } from "../history/files";
import { standingStep } from "../history/history";
import type { ListedFile } from "../history/listing";
import { joinSteps, revertStep } from "../history/revert";
import { readVersion } from "../snapshots/disk";
import type { Objects } from "../snapshots/objects";
import {
  hashOf,
  inverse,
  isFile,
  isFolder,
  makeVersion,
  modeOf,
  type Step,
  type Version,
} from "../snapshots/version";

/** A thread's part in a file that others may have edited too. */
export interface Part {
  onDisk: Version;
  /** What the thread wrote and the user has not undone, oldest first. */
  written: Step[];
  /** What of that is still in the file, with others' edits on both sides. Undefined if they have edited the same lines. */
  own: Step | undefined;
}

/** Git knows only two modes of a file, and no folders. */
export function asInGit(version: Version): Version {
  if (version === null || !isFile(version)) return isFolder(version) ? null : version;
  return makeVersion(constants.S_IFREG | (modeOf(version) & 0o100 ? 0o755 : 0o644), hashOf(version));
}

/** Goes by the disk, so that what the user has taken back by hand or with Git does not count. */
export async function partIn(objects: Objects, file: ListedFile): Promise<Part> {
  const onDisk = asInGit(await readVersion(objects, file.path));
  const written = editsOf(file)
    .map(standingStep)
    .map(({ before, after }) => ({ before: asInGit(before), after: asInGit(after) }));
  const steps = joinSteps(written);
  const without = await applySteps(objects, steps.map(inverse).reverse(), onDisk);
  if (without !== undefined) return { onDisk, written, own: { before: without, after: onDisk } };

  // A new file cannot be taken out from under the lines that the user has added to it, but it can be had without them.
  const created = steps.length === 1 && steps[0]?.before === null ? steps[0] : undefined;
  const isIntact = created && (await onlyAdds(objects, { before: created.after, after: onDisk }));
  return { onDisk, written, own: isIntact ? created : undefined };
}

/** Undefined if one of the steps conflicts. */
export async function applySteps(objects: Objects, steps: Step[], to: Version): Promise<Version | undefined> {
  let result = to;
  for (const step of steps) {
    const { version, conflict } = await revertStep(objects, inverse(step), result, keepMine);
    if (conflict) return undefined;
    result = version;
  }
  return result;
}

/** The steps as one, or else one by one, which gets past those that the version already has. */
export async function applyWritten(objects: Objects, { written }: Part, to: Version) {
  const joined = await applySteps(objects, joinSteps(written), to);
  return joined === undefined ? applySteps(objects, written, to) : joined;
}

async function onlyAdds(objects: Objects, { before, after }: Step): Promise<boolean> {
  if (before === null || after === null || !isFile(before) || !isFile(after)) return false;
  const linesOf = async (version: string) =>
    splitLines((await objects.get(hashOf(version))).toString("latin1"));
  return userEdits(await linesOf(before), await linesOf(after)).every(({ start, end }) => start === end);
}
