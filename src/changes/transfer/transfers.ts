import type { Disposable } from "../../base/emitter";
import { changesDisk, type Entry } from "../history/entries";
import { type Change, isUndone } from "../history/history";
import type { Restorer } from "../restore/restorer";
import type { Marks } from "../reviewMarks";
import { readVersion } from "../snapshots/disk";
import type { Objects } from "../snapshots/objects";
import { contentOf, hasFile } from "../snapshots/version";
import type { Storage } from "../storage";
import type { UndoOptions, UndoOutcome } from "../types";
import { discardedAmong } from "./discarded";
import { type Incoming, logAsChanges, targetFor } from "./targets";

export interface TransferOptions extends Pick<UndoOptions, "skipConflicts" | "withMarkers"> {
  /** Where no markers can be put, as in a binary or deleted file, the incoming version replaces the one that is there. */
  replace?: boolean;
}

export interface Transfer {
  /** The log has it as a turn with this id, under a `key` that no thread has. */
  id: string;
  key: string;
  root: string;
  /** What its changes are put down to, and what the incoming side of a conflict is called. */
  by: string;
  steps: Incoming[];
  /** Where the contents of the steps are. */
  from: Objects;
  /** Its changes get no marks. */
  reviewed: boolean;
  /** Called before the first write, with the files that are to be written and those that are left out. */
  planned(files: { written: Set<string>; left: Set<string> }): Promise<void>;
}

/** Merges work from one of a folder's checkouts into another, and logs it as a turn that can be reviewed and undone. */
export class Transfers {
  constructor(
    private readonly storage: Storage,
    private readonly restorer: Restorer,
    private readonly marks: Marks,
  ) {}

  /** What `of` returns may have changed. */
  onChange(listener: () => void): Disposable {
    const affects = ({ kind }: Entry) => kind === "undo" || kind === "redo";
    return this.storage.log.onChange((news) => (news?.entries.some(affects) ?? true) && listener());
  }

  async bring(transfer: Transfer, options: TransferOptions): Promise<UndoOutcome> {
    const outcome = await this.restorer.attempt(() => this.write(transfer, options));
    await this.marks.settled();
    return outcome;
  }

  /** Also settles what a window that died has left half written. */
  refresh(): Promise<void> {
    return this.restorer.exclusive(() => this.restorer.catchUp());
  }

  /** The transfers under a key that have written something and can still be undone, oldest first. */
  of(key: string): { id: string; root: string; at: number; fileCount: number; isUndone: boolean }[] {
    return this.storage.log.history.turnsOf(key).flatMap(({ id, roots: [root = ""], at }) => {
      const changes = this.changesOf(id) ?? [];
      return changes.length > 0
        ? { id, root, at, fileCount: changes.length, isUndone: changes.every(isUndone) }
        : [];
    });
  }

  /** Takes the marks off a transfer's changes. */
  async keep(id: string): Promise<void> {
    const changes = (this.changesOf(id) ?? []).map(({ id }) => ({ id }));
    if (changes.length > 0) await this.storage.log.append([{ kind: "keep", changes }]);
  }

  /** The files that a transfer has written, undone or not. */
  filesOf(id: string): string[] {
    return (this.changesOf(id) ?? []).map(({ path }) => path);
  }

  /**
   * The files in which a transfer counts as made. One that was undone at its mark does: the user has seen and refused
   * it. Undefined once the log no longer has the transfer.
   */
  standing(id: string): Set<string> | undefined {
    const changes = this.changesOf(id);
    if (!changes) return undefined;
    const isTakenBack = (change: Change) => isUndone(change) && change.undos.some(({ atMark }) => !atMark);
    const standing = changes.every(isUndone) ? [] : changes.filter((change) => !isTakenBack(change));
    return new Set(standing.map(({ path }) => path));
  }

  /**
   * The files that the latest of these transfers have lost to `git restore` or the like, by the transfer's id. They
   * come oldest first, each with the files in which it counts as made.
   */
  discarded(transfers: { id: string; files: Set<string> }[]): Promise<Map<string, Set<string>>> {
    return this.restorer.exclusive(async () => {
      const made = transfers.map(({ id, files }) =>
        (this.changesOf(id) ?? []).filter((change) => files.has(change.path) && !isUndone(change)),
      );
      const lost = new Map(transfers.map(({ id }) => [id, new Set<string>()]));
      for (const first of made.keys()) {
        const gone = await discardedAmong(this.storage.objects, made.slice(first).flat()).catch(() => []);
        for (const { turn, path } of gone) lost.get(turn.id)?.add(path);
      }
      return lost;
    });
  }

  private changesOf(id: string): Change[] | undefined {
    const turn = this.storage.log.history.turns.get(id);
    return turn && turn.expired === undefined ? turn.changes.filter(hasFile) : undefined;
  }

  private async write(transfer: Transfer, options: TransferOptions): Promise<UndoOutcome> {
    const { objects, log } = this.storage;
    const { id, key, root, by, steps, from } = transfer;
    for (const hash of steps.flatMap(({ before, after }) => [contentOf(before), contentOf(after)])) {
      if (hash) await objects.put(await from.get(hash));
    }
    const targets = [];
    for (const step of steps) targets.push(await targetFor(objects, step, log.history.seq));
    const how = { restoredName: by, options, isMerge: true };
    let plan = await this.restorer.plan(targets, how);
    if (options.replace) {
      const unmarkable = new Set(plan.conflicts.flatMap(({ path, remedy }) => (remedy ? [] : path)));
      for (const target of targets) {
        if (unmarkable.has(target.path)) target.after = await readVersion(objects, target.path);
      }
      plan = await this.restorer.plan(targets, how);
    }

    const outcome = await this.restorer.carryOut(plan, options, async () => {
      const written = new Set(plan.stages.flat().flatMap((write) => (changesDisk(write) ? write.path : [])));
      const left = new Set([...plan.conflicts, ...plan.failed].map(({ path }) => path));
      await logAsChanges(objects, plan, id, by);
      await transfer.planned({ written, left });
      if (written.size > 0) {
        await log.append([{ kind: "turn", id, thread: key, at: Date.now(), roots: [root] }]);
      }
    });
    if (transfer.reviewed) await this.keep(id);
    return outcome;
  }
}
