import { Git } from "../../git/git";
import { topOf } from "../../git/gitDir";
import { headOf } from "../../git/refs";
import type { Write } from "../history/entries";
import { countLines } from "../history/sides";
import type { Plan, Target } from "../restore/plan";
import { statsAt } from "../snapshots/disk";
import type { Objects } from "../snapshots/objects";
import { hashOf, isExecutable, isFile, makeVersion, type Step } from "../snapshots/version";
import { yieldIfDue } from "../snapshots/yieldIfDue";
import { acrossEndings } from "./endings";

/** What has become of a file in another checkout, to be repeated at `path`. */
export interface Incoming extends Step {
  path: string;
}

/** A merge is the undo of the opposite step, so it is planned and written as an undo is. */
export async function targetFor(objects: Objects, incoming: Incoming, seq: number): Promise<Target> {
  const { path } = incoming;
  await yieldIfDue();
  // The plan reports a file that cannot be read.
  const step = await acrossEndings(objects, incoming, path).catch(() => incoming);
  const { before, after } = await fitted(objects, { ...step, path });
  return { path, before: after, after: before, seq, change: "", entries: () => [] };
}

/** Permissions differ between checkouts for no reason that matters. Only a change of the executable bit comes along. */
async function fitted(objects: Objects, { path, before, after }: Incoming): Promise<Step> {
  const stats = statsAt(path);
  if (!stats?.isFile() || after === null || !isFile(after) || (before !== null && !isFile(before))) {
    return { before, after };
  }
  const { mode } = stats;
  const executable = isExecutable(after) ? mode | ((mode & 0o444) >> 2) : mode & ~0o111;
  const keepsMode = before !== null && isExecutable(before) === isExecutable(after);
  // Where both sides have made the file, they are merged as two additions to an empty one.
  const base = before === null ? await objects.put(Buffer.alloc(0)) : hashOf(before);
  return {
    before: makeVersion(mode, base),
    after: makeVersion(
      keepsMode || isExecutable(after) === isExecutable(makeVersion(mode)) ? mode : executable,
      hashOf(after),
    ),
  };
}

/** Has each write of a plan logged as a change of this turn, which gives it marks and an Undo. */
export async function logAsChanges(objects: Objects, plan: Plan, turn: string, by: string): Promise<void> {
  const heads = new Map<string, Write["head"]>();
  for (const [position, write] of plan.stages.flat().entries()) {
    const { path, before, after } = write;
    if (before === after) continue;
    await yieldIfDue();
    const folder = topOf(path);
    if (folder && !heads.has(folder)) heads.set(folder, { folder, commit: await headOf(new Git(folder)) });
    const changes = [{ path, before, after, lines: await countLines(objects, { before, after }) }];
    write.written = {
      kind: "write",
      id: `${turn}-${position}`,
      turn,
      by,
      head: heads.get(folder ?? ""),
      changes,
    };
  }
}
