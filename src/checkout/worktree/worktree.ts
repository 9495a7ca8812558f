import { randomUUID } from "node:crypto";
import path from "node:path";
import pLimit from "p-limit";
import { unlessAborted } from "../../base/abort";
import { Emitter, until } from "../../base/emitter";
import { errorMessage } from "../../base/errors";
import { statOf } from "../../base/files";
import { including } from "../../base/lists";
import type { Move } from "../../base/moves";
import { isInside } from "../../base/paths";
import type { Tasks } from "../../base/tasks";
import {
  type Buffers,
  type FolderChanges,
  isAlive,
  type TransferOptions,
  type UndoOptions,
  type UndoOutcome,
} from "../../changes";
import type { TextCodec } from "../../context";
import { AfterTransfer } from "./afterTransfer";
import { Branch } from "./branch";
import { Exchange, type ExchangeOutcome, transferKey, type UpdateOptions } from "./exchange";
import { followHead } from "./head";
import { Lifecycle } from "./lifecycle";
import { Mover } from "./move";
import { isNothing, type Losses, type Records, type WorktreeRecord } from "./records";
import { Setup, type SetupCommand } from "./setup";
import type { Site } from "./site";
import { sizeOf } from "./size";

const NO_LOSSES: Losses = { files: [], fileCount: 0, commits: 0 };

export interface WorktreeNeeds {
  records: Records;
  changes: FolderChanges;
  buffers: Buffers | undefined;
  codec: TextCodec;
  setupCommand: () => SetupCommand | undefined;
  /** What a terminal in this directory would have. */
  env: (root: string) => NodeJS.ProcessEnv;
  threadMoved: (key: string, move: Move) => Promise<void>;
  tasks: Tasks;
}

export type Task = "making" | "applying" | "updating" | "undoing" | "moving" | "removing" | "checking";

/** One worktree of a folder. Whatever is asked of it happens in order, and in one window at a time. */
export class Worktree {
  readonly name: string;
  readonly setup: Setup;
  readonly branch: Branch;
  readonly onChange;
  task: Task | undefined;
  /** Why it could not be made or brought back. */
  problem: string | undefined;
  private readonly didChange;
  private readonly lifecycle: Lifecycle;
  private readonly mover: Mover;
  private readonly afterTransfer: AfterTransfer;
  private readonly inOrder = pLimit(1);
  /** This window has made it, so its setup has not begun anywhere. */
  private isFresh = false;

  constructor(
    readonly site: Site,
    private readonly needs: WorktreeNeeds,
  ) {
    const { records, tasks } = needs;
    this.name = site.name;
    this.didChange = new Emitter(tasks);
    this.onChange = this.didChange.event;
    this.lifecycle = new Lifecycle({ ...needs, site });
    this.mover = new Mover({ ...needs, site, lifecycle: this.lifecycle });
    this.branch = new Branch({ site, records });
    this.afterTransfer = new AfterTransfer({ ...needs, site });
    this.setup = new Setup({
      root: site.root,
      command: needs.setupCommand,
      env: () => needs.env(site.root),
      isAllowed: (command) => records.value.allowedSetups.includes(command),
      allow: (command) =>
        records.update((values) => (values.allowedSetups = including(values.allowedSetups, command))),
      finished: () => records.set(site.name, { setupDue: undefined }),
      changed: this.didChange.fire,
    });
  }

  get record(): WorktreeRecord {
    return this.needs.records.get(this.name);
  }

  /** Its files are on disk, whole. */
  get isPresent(): boolean {
    return this.record.state === "ready" && !!statOf(path.join(this.site.top, ".git"));
  }

  /** It has been deleted by hand. */
  get isMissing(): boolean {
    return this.record.state === "ready" && !this.isPresent;
  }

  /** Its Applies and Updates that wrote something and can still be undone, oldest first. */
  get transfers() {
    const { changes } = this.needs;
    return changes.transfers.of(transferKey(this.name)).map(({ root, ...transfer }) => ({
      ...transfer,
      kind: isInside(this.site.top, root) ? ("update" as const) : ("apply" as const),
    }));
  }

  /** Makes it or brings it back if need be, and begins its setup. A failure becomes its `problem`, until the next call. */
  async open({ recreate = false } = {}): Promise<void> {
    await this.exclusive(this.isPresent ? "checking" : "making", async () => {
      this.problem = undefined;
      await this.lifecycle.repair();
      if (this.record.state === "ready" && !(recreate && this.isMissing)) return;
      await this.lifecycle.make(this.record);
      this.isFresh = true;
    }).catch((error: unknown) => (this.problem = this.isPresent ? undefined : errorMessage(error)));
    if (this.isPresent && this.record.setupDue && (this.isFresh || !this.setup.state)) {
      this.needs.tasks.runDetached(() => (this.isFresh ? this.setup.begin() : this.setup.resume()));
      this.isFresh = false;
    }
    this.didChange.fire();
  }

  /** Resolves once its files are there. Throws, with the next step, if they cannot be. */
  async present(): Promise<void> {
    const isChanging = !!this.task && this.task !== "checking";
    if (isChanging || !this.isPresent || this.record.setupDue) await this.open();
    if (this.problem) throw new Error(`The worktree could not be made: ${this.problem}`);
    this.requirePresent();
  }

  /** Resolves once a turn can run in it. That can wait for the user, who has to allow or mend the setup. */
  async ready(signal: AbortSignal): Promise<void> {
    await unlessAborted(signal, () => this.present());
    await unlessAborted(signal, () => until(this.onChange, () => !this.record.setupDue));
    this.requirePresent();
  }

  /** Merges its work into the folder. The marks of what arrives move there too. */
  apply(options: TransferOptions = {}): Promise<ExchangeOutcome> {
    const id = randomUUID();
    return this.exchanging("applying", (exchange) =>
      this.afterTransfer.run("apply", id, () => exchange.apply(options, { id })),
    );
  }

  /** Merges the folder's newer work into it, and has its threads told with their next message. */
  update(options: UpdateOptions = {}): Promise<ExchangeOutcome> {
    return this.exchanging("updating", async (exchange) => {
      const id = randomUUID();
      const outcome = await this.afterTransfer.run("update", id, () => exchange.update(options, id));
      const isWhole = outcome.status === "done" || outcome.status === "nothing";
      if (isWhole && !this.record.startsFrom) await followHead(this.site, exchange.base);
      return outcome;
    });
  }

  /** Takes back a whole Apply or Update, so that the next one brings its changes again. */
  undo(id: string, options: UndoOptions = {}): Promise<UndoOutcome> {
    return this.exclusive("undoing", async () => {
      const outcome = await this.afterTransfer.run("undo", id, () =>
        this.needs.changes.undoTransfer(transferKey(this.name), id, options),
      );
      // What is saved of a removed worktree, or the log's limits, must not find the base out of date.
      await Exchange.open(this.site, this.needs.changes);
      return outcome;
    });
  }

  /** The work that exists only here. */
  losses(): Promise<Losses> {
    return this.exclusive("checking", async () => {
      if (this.isPresent) return (await Exchange.open(this.site, this.needs.changes)).losses();
      return this.record.losses ?? NO_LOSSES;
    });
  }

  /** The thread has to be closed, and the worktree only planned. */
  moveIn(key: string): Promise<UndoOutcome> {
    this.isFresh = true;
    return this.exclusive("moving", () => this.mover.in(key));
  }

  /** The thread has to be closed. */
  moveOut(key: string, options: Omit<TransferOptions, "skipConflicts">): Promise<UndoOutcome> {
    return this.exclusive("moving", async () => {
      await this.setup.stop();
      if (this.record.state !== "planned") this.requirePresent();
      return this.mover.out(key, options);
    });
  }

  /** Why it cannot be removed now, worded to follow "because". */
  async obstacle(): Promise<string | undefined> {
    return this.isPresent ? this.lifecycle.obstacle() : undefined;
  }

  /** Saves its work and removes its files, if that `isDue` when its time comes. Throws as `Lifecycle.remove` does. */
  remove(isDue = () => true): Promise<void> {
    return this.exclusive("removing", async () => {
      if (this.record.state !== "ready" || !isDue()) return;
      await this.setup.stop();
      await this.lifecycle.repair();
      await this.lifecycle.remove();
      this.setup.state = undefined;
    });
  }

  /** Removes it with all its work. */
  discard(): Promise<void> {
    return this.exclusive("removing", async () => {
      // Stopped only now, since a task that was ahead of this one may have begun the setup.
      await this.setup.stop();
      await this.lifecycle.repair();
      await this.lifecycle.discard(this.record);
    });
  }

  /** Discards it if it holds no work and that `isDue`. It is made afresh if its thread is ever opened again. */
  discardIfUnused(isDue: () => boolean): Promise<void> {
    return this.exclusive("removing", async () => {
      if (!this.isPresent) return;
      const losses = await (await Exchange.open(this.site, this.needs.changes)).losses();
      if (isNothing(losses) && isDue()) await this.lifecycle.discard(this.record);
    });
  }

  /** Mends what a window that died has left, if one has. */
  async recover(): Promise<void> {
    const { window, move } = this.record;
    // A thread must not be opened before its move is settled, so the task that does that is waited for.
    if (this.task) return move && this.inOrder(() => undefined);
    if (window ? await isAlive(window) : !move) return;
    await this.exclusive("checking", () => Promise.resolve());
  }

  async dismissRemarks(): Promise<void> {
    await this.needs.records.set(this.name, { remarks: [] });
  }

  /** The bytes that it and its saved work take on disk. */
  async size(): Promise<number> {
    return (this.isPresent ? await sizeOf(this.site.top) : 0) + (await sizeOf(this.site.data.dir));
  }

  async dispose(): Promise<void> {
    await this.inOrder(() => undefined);
    await this.setup.stop();
  }

  private requirePresent(): void {
    if (this.isMissing) {
      throw new Error(`The worktree ${this.site.top} has been deleted. Recreate it, then try again.`);
    }
    if (!this.isPresent) throw new Error("The worktree is not on disk now. Open its thread, then try again.");
  }

  private exchanging<T>(task: Task, work: (exchange: Exchange) => Promise<T>): Promise<T> {
    return this.exclusive(task, async () => {
      this.requirePresent();
      if (this.setup.state?.step === "running") {
        throw new Error("The worktree's setup is still running. Wait for it, or stop it.");
      }
      return work(await Exchange.open(this.site, this.needs.changes));
    });
  }

  private exclusive<T>(task: Task, work: () => Promise<T>): Promise<T> {
    const { records, changes } = this.needs;
    return this.inOrder(async () => {
      this.task = task;
      this.didChange.fire();
      try {
        const wasLeft = await records.take(this.name, changes.presence);
        if (wasLeft) await this.lifecycle.recover(this.record).then(() => this.afterTransfer.recover());
        try {
          await this.mover.settle();
          return await work();
        } finally {
          await records.release(this.name);
        }
      } finally {
        this.task = undefined;
        this.didChange.fire();
      }
    });
  }
}
