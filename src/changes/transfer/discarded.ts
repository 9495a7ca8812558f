import { type Change, leftOf } from "../history/history";
import { isAbsent } from "../history/reconcile";
import { netStep } from "../history/revert";
import { readVersion, statsAt } from "../snapshots/disk";
import type { Objects } from "../snapshots/objects";
import type { Step } from "../snapshots/version";
import { yieldIfDue } from "../snapshots/yieldIfDue";

/**
 * The changes that have been thrown away together, as by `git restore`, a stash or a branch switch. There are none
 * while any edit still shows. New files may be left, since Git does not touch untracked ones.
 */
export async function discardedAmong(objects: Objects, changes: Change[]): Promise<Change[]> {
  const byFile = new Map<string, Step[]>();
  for (const change of changes) {
    const step = { before: change.before, after: leftOf(change) };
    byFile.set(change.path, [...(byFile.get(change.path) ?? []), step]);
  }
  const added = new Set([...byFile].flatMap(([file, [first]]) => (first?.before === null ? file : [])));
  let hasEdits = false;
  for (const [file, steps] of byFile) {
    if (added.has(file)) continue;
    await yieldIfDue();
    const net = await netStep(objects, steps);
    if (net.before === net.after) continue;
    if (!(await isAbsent(objects, net, await readVersion(objects, file)))) return [];
    hasEdits = true;
  }
  if (!hasEdits) return [...added].some((file) => statsAt(file)) ? [] : changes;
  return changes.filter(({ path }) => !added.has(path) || !statsAt(path));
}
