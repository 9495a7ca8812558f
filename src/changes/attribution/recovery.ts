import { errorMessage } from "../../base/errors";
import type { Entry, WindowStatus } from "../history/entries";
import type { Tracker } from "../snapshots/tracker";
import type { Storage } from "../storage";
import { type Claimed, entriesFor } from "./entries";
import { isAlive } from "./presence";
import { Paths } from "./runs";
import { scanQueue } from "./scanQueue";

const CLOSED = "The window closed while Codex was at work, so anyone may have made this change.";

/** Finishes the record of the tools that were running when their window died. */
export async function finishOrphans({
  storage,
  folder,
  windowId,
}: {
  storage: Storage;
  folder: string;
  windowId: string;
}): Promise<void> {
  const { log, objects } = storage;
  for (const status of log.history.windows.values()) {
    const isUnfinished = status.id !== windowId && (status.busy || status.open.length > 0);
    if (!isUnfinished || (await isAlive(status.id))) continue;
    const entries = await scanQueue.now(() => objects.using(() => whatFollowed(storage, folder, status)));
    // Another window may have done the same meanwhile.
    await log.append(({ windows }) => (windows.get(status.id) === status ? entries : []));
  }
}

async function whatFollowed(
  { log, objects, snapshots }: Storage,
  folder: string,
  status: WindowStatus,
): Promise<Entry[]> {
  const runs = status.open.map(({ turn, by, paths }) => ({
    turn,
    by,
    roots: log.history.turns.get(turn)?.roots ?? [],
    paths: paths && new Paths(paths),
  }));
  const [claimed, gaps, trackers]: [Claimed[], Entry[], Tracker[]] = [[], [], []];
  for (const root of new Set(runs.flatMap(({ roots }) => roots))) {
    const within = runs.filter(({ roots }) => roots.includes(root));
    try {
      const tracker = await snapshots.restore(root, status.trees[root]);
      if (!tracker.tree) throw new Error("its checkpoint is missing");
      const pinned = within.flatMap(({ paths }) => paths?.list ?? []);
      const { changes, git } = await tracker.scan({ pinned, toRecord: () => true });
      trackers.push(tracker);
      for (const change of changes) {
        const run = within.findLast(({ paths }) => paths?.explain(change) ?? !change.isNewlyIgnored);
        if (run) claimed.push({ ...change, run, unsure: CLOSED, head: git.headOf(change.path) });
      }
    } catch (error) {
      const reason = `The end of this turn was not recorded: ${errorMessage(error)}.`;
      gaps.push(...within.map(({ turn }): Entry => ({ kind: "gap", turn, reason })));
    }
  }
  const closed = { ...status, busy: false, open: [], trees: await snapshots.save(trackers) };
  return [...(await entriesFor(objects, folder, claimed)), ...gaps, closed];
}
