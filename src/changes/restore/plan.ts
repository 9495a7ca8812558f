import { isDiskFull } from "../../base/diskFull";
import { errorCode, errorMessage } from "../../base/errors";
import { ancestry } from "../../base/paths";
import type { Buffers } from "../buffers";
import { markBoth } from "../diff/merge";
import type { FileStep, Reversal, Write as WriteEntry } from "../history/entries";
import type { Moves } from "../history/moves";
import { revertReformatted, revertStep } from "../history/revert";
import { isSameEntry } from "../snapshots/disk";
import type { Objects } from "../snapshots/objects";
import { contentOf, isFile, isFolder, type Step, type Version } from "../snapshots/version";
import { yieldIfDue } from "../snapshots/yieldIfDue";
import type { Conflict, FileProblem, UndoOptions } from "../types";
import { PlannedDisk } from "./plannedDisk";

/** A step of the history that is to be taken back. Its paths are those of its time. */
export interface Target extends FileStep {
  seq: number;
  /** The change that it belongs to. */
  change: string;
  /** What to log once it is done, given what happened on disk. */
  entries(done: FileStep): Promise<Reversal[]> | Reversal[];
}

/** One move, or all that is to be done to one file between two moves. */
export interface Write extends FileStep {
  entries: Reversal[];
  /** What to log for a write that is a change in its own right, and reverses none. */
  written?: WriteEntry | undefined;
  /** What Codex or Undo had left there. A file that it left read-only may be replaced. */
  expected: Version;
}

export interface PlanNeeds {
  objects: Objects;
  buffers: Buffers;
  /** A copy, to which the planned moves are added. */
  moves: Moves;
  /** Later than all that is in the history. */
  seq: number;
  /** What to call the restored side of a conflict. */
  restoredName: string;
  options: UndoOptions;
  /** It brings new lines, so one side's formatting is no reason to drop that side. */
  isMerge?: boolean;
}

const reasons: Record<string, string> = {
  EACCES: "permission was denied",
  EPERM: "permission was denied, or another program has it open",
  EBUSY: "another program has it open",
  EROFS: "the disk is read-only",
  ENOTEMPTY: "a folder with other files has taken its place",
};
export const explain = (error: unknown): string =>
  isDiskFull(error) ? "the disk is full" : (reasons[errorCode(error) ?? ""] ?? errorMessage(error));

/** Works out a whole undo or redo before anything is written. Every version that it would replace stays in the store. */
export class Plan {
  /** To be carried out in order. The writes of one stage do not depend on each other's paths. */
  readonly stages: Write[][] = [];
  readonly conflicts: Conflict[] = [];
  readonly failed: FileProblem[] = [];
  /** The contents that should have come back and will not. */
  readonly unrestored = new Set<string | undefined>();
  private readonly disk: PlannedDisk;
  /** Files that stay as they are, because a later step in them cannot be taken back. */
  private readonly stuck = new Set<string>();
  /** The ends of the moves in the last stage, and the folders above those. */
  private moved = { ends: new Set<string>(), above: new Set<string>() };
  private seq: number;

  private constructor(private readonly needs: PlanNeeds) {
    this.disk = new PlannedDisk(needs.objects);
    this.seq = needs.seq;
  }

  static async of(targets: Target[], needs: PlanNeeds): Promise<Plan> {
    const plan = new Plan(needs);
    let edits: Target[] = [];
    for (const target of targets.toSorted((a, b) => b.seq - a.seq)) {
      if (target.from === undefined) edits.push(target);
      else {
        await plan.addEdits(edits);
        await plan.addMove(target, target.from);
        edits = [];
      }
    }
    await plan.addEdits(edits);
    plan.conflicts.sort((a, b) => (a.path < b.path ? -1 : 1));
    return plan;
  }

  private async addEdits(targets: Target[]): Promise<void> {
    const byFile = new Map<string, Target[]>();
    for (const target of targets) {
      const file = this.needs.moves.follow(target.path, target.seq, { foldersOnly: target.after === null });
      byFile.set(file, [...(byFile.get(file) ?? []), target]);
    }
    const stage: Write[] = [];
    for (const [file, ofFile] of byFile) {
      await yieldIfDue();
      const write = this.stuck.has(file)
        ? undefined
        : await this.edit(file, ofFile).catch(
            (error: unknown) => void this.failed.push({ path: file, reason: explain(error) }),
          );
      if (write) {
        stage.push(write);
        this.disk.write(file, write.after);
      } else {
        this.stuck.add(file);
        this.unrestored.add(contentOf(ofFile.at(-1)?.before ?? null));
      }
    }
    if (stage.length > 0) this.stages.push(stage);
  }

  private async edit(file: string, targets: Target[]): Promise<Write | undefined> {
    const before = await this.disk.read(file);
    const write: Write = {
      path: file,
      before,
      after: before,
      entries: [],
      expected: targets[0]?.after ?? null,
    };
    const shown = { path: this.disk.sourceOf(file) ?? file, left: contentOf(before) };
    for (const target of targets) {
      const { version, conflict } = await this.revert(target, write.after);
      if (conflict) return void this.conflicts.push({ ...shown, ...conflict });
      write.entries.push(...(await target.entries({ path: file, before: write.after, after: version })));
      write.after = version;
    }
    const conflict = before === write.after ? undefined : await this.unsavedConflict(shown.path, write.after);
    return conflict ? void this.conflicts.push({ ...shown, ...conflict }) : write;
  }

  private async revert(
    step: Step,
    now: Version,
  ): Promise<{ version: Version; conflict?: Omit<Conflict, "path" | "left"> }> {
    const { objects, restoredName, options, isMerge } = this.needs;
    const { version, conflict: reason } = await revertStep(
      objects,
      step,
      now,
      markBoth(restoredName, "Current file"),
    );
    if (!reason) return { version };
    const unformatted = isMerge ? undefined : await revertReformatted(objects, step, now);
    if (unformatted !== undefined) {
      const conflict = {
        reason: "the same lines have been reformatted since",
        right: contentOf(unformatted),
        remedy: "withFormatting" as const,
      };
      return options.withFormatting ? { version: unformatted } : { version, conflict };
    }
    if (version === now) return { version, conflict: { reason, right: contentOf(step.before) } };
    return options.withMarkers
      ? { version }
      : { version, conflict: { reason, right: contentOf(version), remedy: "withMarkers" } };
  }

  private async unsavedConflict(
    file: string,
    after: Version,
  ): Promise<Omit<Conflict, "path" | "left"> | undefined> {
    const { objects, buffers, options } = this.needs;
    if (isFolder(after) || !buffers.isUnsaved(file)) return undefined;
    const hash = isFile(after) ? contentOf(after) : undefined;
    if (!hash) return { reason: "it would be deleted, but has unsaved edits", right: undefined };
    if (buffers.isUnsavedNotebook(file)) {
      return { reason: "it is a notebook with unsaved edits, so save or revert it first", right: hash };
    }
    const marked = options.withMarkers ? undefined : buffers.overlap(file, await objects.get(hash));
    if (marked === undefined) return undefined;
    return {
      reason: "the same lines have unsaved edits",
      right: await objects.put(Buffer.from(marked)),
      remedy: "withMarkers",
    };
  }

  private async addMove(target: Target, origin: string): Promise<void> {
    const { moves, buffers } = this.needs;
    const from = moves.follow(target.path, target.seq);
    const to = moves.follow(origin, target.seq, { foldersOnly: true });
    await yieldIfDue();
    if (this.stuck.has(from)) return;
    const source = this.disk.sourceOf(from) ?? from;
    const obstacle = () => {
      if (!this.disk.exists(from)) return "it has been deleted or moved since";
      if (moves.isReplaced(target.path, target.seq)) return "another file has taken its place";
      if (this.disk.exists(to) && !isSameEntry(from, to)) return "another file has taken its old name";
      return buffers.isUnsaved(source) ? "it would be moved, but has unsaved edits" : undefined;
    };
    const reason = from === to ? undefined : obstacle();
    if (reason) {
      this.stuck.add(from);
      this.conflicts.push({ path: source, reason, left: undefined, right: undefined });
      return;
    }
    const step = { path: to, from, before: target.after, after: target.after };
    this.stageFor(from, to).push({ ...step, entries: await target.entries(step), expected: null });
    if (from !== to) this.disk.move(from, to, isFolder(target.after));
    moves.add({ from, to, seq: ++this.seq, series: target.change });
  }

  /** Moves share a stage for as long as none involves a path of another. */
  private stageFor(...ends: string[]): Write[] {
    const last = this.stages.at(-1);
    const clashes = (end: string) =>
      this.moved.above.has(end) || ancestry(end).some((each) => this.moved.ends.has(each));
    const stage = last?.[0]?.from && !ends.some(clashes) ? last : [];
    if (stage !== last) {
      this.stages.push(stage);
      this.moved = { ends: new Set(), above: new Set() };
    }
    for (const end of ends) {
      this.moved.ends.add(end);
      for (const folder of ancestry(end)) this.moved.above.add(folder);
    }
    return stage;
  }
}
