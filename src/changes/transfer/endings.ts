import { endingOf, type RawText, toBytes, toRawText, withoutEnding } from "../diff/lines";
import { keepMine, mergeBytes, uniformEnding } from "../diff/merge";
import { readVersion } from "../snapshots/disk";
import type { Objects } from "../snapshots/objects";
import { hashOf, isFile, makeVersion, modeOf, type Step, type Version } from "../snapshots/version";

/**
 * Where Git converts line endings, two checkouts of one commit can have different ones. This fits a step to the file
 * that it is to change, so that endings alone make no conflict with an edit or a deletion.
 */
export async function acrossEndings(objects: Objects, step: Step, file: string): Promise<Step> {
  const textOf = async (version: Version) =>
    version !== null && isFile(version) ? toRawText(await objects.get(hashOf(version))) : undefined;
  const { before, after } = step;
  const now = await readVersion(objects, file);
  if (now === null || now === before) return step;
  const [old, own, incoming] = [await textOf(before), await textOf(now), await textOf(after)];
  if (before === null || !old || !own) return step;
  if (after === null) {
    return withEnding(old, "\n").equals(withEnding(own, "\n")) ? { before: now, after } : step;
  }

  const [was, ending] = [uniformEnding(old.lines), incoming && uniformEnding(incoming.lines)];
  if (!incoming || !was || !ending || ending === was) return step;
  const merge = mergeBytes(withEnding(old, ending), withEnding(own, ending), toBytes(incoming), keepMine);
  if (!merge?.clean) return step;
  return {
    before: makeVersion(modeOf(before), hashOf(now)),
    after: makeVersion(modeOf(after), await objects.put(merge.merged)),
  };
}

const withEnding = ({ bom, lines }: RawText, ending: string) =>
  toBytes({ bom, lines: lines.map((line) => (endingOf(line) ? withoutEnding(line) + ending : line)) });
