import pLimit from "p-limit";
import { isInside } from "../../base/paths";
import type { Presence } from "../attribution/presence";
import type { Timeline } from "../attribution/timeline";
import type { UserActivity } from "../attribution/userActivity";
import type { Buffers } from "../buffers";
import { changesDisk, isListed } from "../history/entries";
import { locate } from "../history/files";
import { type Change, leftOf } from "../history/history";
import { Reconciler } from "../history/reconcile";
import { statsAt } from "../snapshots/disk";
import type { Storage } from "../storage";
import type { UndoOptions, UndoOutcome } from "../types";
import { Plan, type PlanNeeds, type Target } from "./plan";
import { settleOrphans, Writer } from "./writer";

export type Direction = "undo" | "redo";

interface Needs {
  storage: Storage;
  timeline: Timeline;
  user: UserActivity;
  presence: Presence;
  buffers: Buffers;
  isAway: (file: string) => boolean;
}

const restoredNames = { undo: "Before Codex's change", redo: "Before the undo" };

/** Runs the undos and redos of one folder, one at a time. */
export class Restorer {
  private readonly inOrder = pLimit(1);
  private readonly reconciler: Reconciler;

  constructor(private readonly needs: Needs) {
    this.reconciler = new Reconciler(needs.storage.objects, needs.storage.log);
  }

  /** Runs a task between undos. */
  exclusive<T>(task: () => Promise<T> | T): Promise<T> {
    return this.inOrder(() => this.needs.storage.objects.using(async () => task()));
  }

  /** Brings the log up to date with other windows, with a crash, and with what the user has put back by hand. */
  async catchUp(files?: string[]): Promise<void> {
    const { storage } = this.needs;
    await storage.log.refresh();
    await settleOrphans(storage);
    await this.reconciler.run(files);
  }

  /** Runs an undo or a redo on an up-to-date history, unless another window could be writing. */
  attempt(task: () => Promise<UndoOutcome>): Promise<UndoOutcome> {
    const { storage, presence } = this.needs;
    return this.exclusive(async () => {
      await this.catchUp();
      if (await presence.isBusyElsewhere(storage.log.history)) {
        return {
          status: "unavailable",
          reason: "Codex is at work in another window on this folder. Wait for its turn to end.",
        };
      }
      return task();
    });
  }

  /** Scans for others' renames, if any of these changes is a move or its file is missing. */
  async followRenames(changes: Change[]): Promise<void> {
    const { storage, timeline } = this.needs;
    const isMissing = (change: Change) =>
      leftOf(change) !== null && !statsAt(locate(storage.log.history.moves, change));
    const roots = [
      ...new Set(
        changes.filter((change) => !!change.from || isMissing(change)).flatMap(({ turn }) => turn.roots),
      ),
    ];
    if (roots.length > 0) await timeline.look(roots);
  }

  async restore(direction: Direction, targets: Target[], options: UndoOptions): Promise<UndoOutcome> {
    if (targets.some(({ path }) => this.needs.isAway(path))) {
      return {
        status: "unavailable",
        reason: "These files are in a worktree that is not on disk. Open its thread to bring it back.",
      };
    }
    return this.carryOut(
      await this.plan(targets, { restoredName: restoredNames[direction], options }),
      options,
    );
  }

  plan(targets: Target[], how: Pick<PlanNeeds, "restoredName" | "options" | "isMerge">): Promise<Plan> {
    const { storage, buffers } = this.needs;
    const { moves, seq } = storage.log.history;
    return Plan.of(targets, { objects: storage.objects, buffers, moves: moves.copy(), seq, ...how });
  }

  /** `beforeWriting` is called once no conflict stands in the way. */
  async carryOut(
    plan: Plan,
    options: UndoOptions,
    beforeWriting?: () => Promise<void>,
  ): Promise<UndoOutcome> {
    const { storage, timeline, user, presence, buffers } = this.needs;
    const writes = plan.stages.flat().filter(changesDisk);
    if (plan.conflicts.length > 0 && !options.skipConflicts) {
      const clean = new Set(writes.filter(isListed).map(({ from, path }) => from ?? path));
      return { status: "conflict", conflicts: plan.conflicts, cleanCount: clean.size };
    }

    await beforeWriting?.();
    const writer = new Writer(storage, presence.id, plan);
    await presence.announce();
    const paths = writes.flatMap(({ from, path }) => (from ? [from, path] : path));
    await user.writing(paths, async () => {
      await writer.run();
      // A later scan would take these moves for someone else's.
      const moved = writes.filter(({ from }) => from);
      const roots = [...storage.log.history.trees.keys()].filter((root) =>
        moved.some(({ path }) => isInside(root, path)),
      );
      if (roots.length > 0) await timeline.look(roots, { only: paths });
    });
    const restored = [...writer.restored].sort();
    buffers.follow(restored);
    const failed = [
      ...plan.conflicts.map(({ path, reason }) => ({ path, reason })),
      ...plan.failed,
      ...writer.failed,
    ];
    if (failed.length > 0) return { status: "partial", restored, failed };
    return restored.length > 0 ? { status: "done", restored } : { status: "nothing" };
  }
}
