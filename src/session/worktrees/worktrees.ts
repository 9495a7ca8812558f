import { existsSync } from "node:fs";
import path from "node:path";
import { errorMessage } from "../../base/errors";
import { isInside } from "../../base/paths";
import type { Tasks } from "../../base/tasks";
import type { TransferOptions, UndoOutcome } from "../../changes";
import { type Checkout, requireWorktree } from "../../checkout/checkout";
import {
  claim,
  type ExchangeOutcome,
  hasMoved,
  isNothing,
  placeOf,
  planWorktree,
  type Records,
  Site,
  type UpdateOptions,
  whyNoWorktree,
  Worktree,
  type WorktreeNeeds,
  worktreesDir,
} from "../../checkout/worktree";
import { newThreadKey, type Placement, type Thread, type ThreadStore } from "../../threads";
import type { FolderRecord } from "../folderRecord";
import type { Host } from "../host";
import type { OpenThreads } from "../openThreads";
import { CleanUp } from "./cleanUp";
import { ThreadPlacement } from "./placement";
import { moveThreadFiles } from "./threadFiles";

interface Needs {
  host: Host;
  /** The workspace folder's own. */
  checkout: Checkout;
  folder: Pick<FolderRecord, "value">;
  records: Records;
  store: ThreadStore;
  threads: () => OpenThreads;
  tasks: Tasks;
  changed: () => void;
}

/** A workspace folder's worktrees, and the ways of its threads into and out of them. */
export class Worktrees {
  readonly cleanUp: CleanUp;
  private readonly known = new Map<string, Worktree>();
  private readonly shared: WorktreeNeeds;
  private recovering: Promise<void> | undefined;
  /** Where those of every folder are. */
  private readonly dir: string;
  /** Set if the folder is itself one of another folder's worktrees. */
  private readonly claimed: Promise<() => Promise<void>> | undefined;

  constructor(private readonly needs: Needs) {
    const { host, checkout, records, store, threads, tasks } = needs;
    this.shared = {
      records,
      changes: checkout.changes,
      buffers: host.editedBuffers,
      codec: host.textCodec,
      setupCommand: () => host.worktreeSetup(checkout.root),
      env: (root) => checkout.environment.ofTerminalIn(root),
      threadMoved: (key, move) => moveThreadFiles(store.thread(key), move),
      tasks,
    };
    this.cleanUp = new CleanUp({
      records,
      presence: checkout.changes.presence,
      worktrees: this,
      isOpen: (key) => threads().isOpen(key),
      isAbandoned: async (key) => {
        const { current, drafts } = needs.folder.value;
        return ![current, ...drafts].includes(key) && !(await store.threadRecord(key)).value.threadId;
      },
      thread: (key) => threads().find(key),
      report: (problem) => store.root.report(problem, true),
      log: host.server.log,
    });
    this.dir = worktreesDir(host.home);
    const name = this.nameAt(checkout.root);
    if (name) tasks.add((this.claimed = claim(path.join(this.dir, name), checkout.changes.presence)));
    records.changed = needs.changed;
    tasks.add(this.start());
  }

  get all(): Worktree[] {
    return Object.keys(this.needs.records.value.worktrees).map((name) => this.named(name));
  }

  /** Undefined for a thread that works in the folder. */
  of(key: string): Worktree | undefined {
    const { threads, worktrees } = this.needs.records.value;
    const name = threads[key]?.worktree;
    return name && name in worktrees ? this.named(name) : undefined;
  }

  /** The worktree that a file is in. */
  holding(file: string): Worktree | undefined {
    const name = this.nameAt(file);
    return name && Object.hasOwn(this.needs.records.value.worktrees, name) ? this.named(name) : undefined;
  }

  /** The file is of a worktree that has been removed, or is not whole. */
  isAway(file: string): boolean {
    const name = this.nameAt(file);
    return !!name && !(this.holding(file)?.isPresent ?? existsSync(path.join(this.dir, name)));
  }

  /** The keys of the threads that work in it. A fork shares its origin's. */
  threadsIn({ name }: Worktree): string[] {
    return this.needs.records.threadsIn(name);
  }

  /** Those of `threadsIn` that are not archived. */
  activeIn(worktree: Worktree): string[] {
    return this.threadsIn(worktree).filter((key) => !this.needs.records.value.threads[key]?.archived);
  }

  /** Why the folder can have none, with the next step. */
  whyNot(): Promise<string | undefined> {
    return whyNoWorktree(this.needs.checkout.root, this.needs.host.home).catch(errorMessage);
  }

  /** Resolves at once with the key of a new thread, whose worktree is made when it is shown or used. */
  async newThread(branch?: string): Promise<string> {
    const key = newThreadKey();
    await this.plan(branch, key);
    return key;
  }

  /**
   * Moves a thread into a new worktree, with its uncommitted changes. The thread is closed for that, and has to be
   * opened again. Only one with no turn can begin from a branch.
   */
  async moveIn(thread: Thread, branch?: string): Promise<UndoOutcome> {
    const { key, status } = thread;
    if (this.of(key)) throw new Error("This thread has a worktree already.");
    if (branch && status.started) throw new Error("Only a new thread can begin from another branch.");
    const problem = await this.whyNot();
    if (problem) throw new Error(problem);
    await thread.requireIdle();
    return this.needs.threads().whileClosed(thread, async () => {
      const worktree = await this.plan(branch, status.started ? undefined : key);
      if (status.started) return worktree.moveIn(key).finally(() => this.cleanUp.run());
      // The draft's attachments stay the folder's, and are looked for in the worktree when they are sent.
      const move = { from: worktree.site.repository, to: worktree.site.top, at: Date.now() };
      await moveThreadFiles(this.needs.store.thread(key), move, ["draft.json", "outbox.json"]);
      return { status: "nothing" };
    });
  }

  /** The reverse of `moveIn`. All of the worktree's work arrives in the folder, and the worktree goes. */
  async moveOut(thread: Thread, options: Omit<TransferOptions, "skipConflicts"> = {}): Promise<UndoOutcome> {
    const worktree = this.requireQuiet(thread);
    await thread.requireIdle();
    if (worktree.record.state === "saved") await worktree.open();
    const { key, status } = thread;
    const outcome = await this.needs.threads().whileClosed(thread, async () => {
      const moved = await worktree.moveOut(key, options);
      // With no turn, it has nothing to unlearn, and may yet begin in another worktree.
      if (hasMoved(moved) && !status.started) {
        await this.needs.records.update((values) =>
          Object.assign(placeOf(values, key), { notes: [], moves: [] }),
        );
      }
      return moved;
    });
    if (!hasMoved(outcome)) return outcome;
    await this.cleanUp.left(worktree);
    const { state, losses } = worktree.record;
    const isSpent = !status.started && state === "saved" && isNothing(losses);
    if (isSpent && this.threadsIn(worktree).length === 0) await worktree.discard();
    return outcome;
  }

  async apply(thread: Thread, options?: TransferOptions): Promise<ExchangeOutcome> {
    const worktree = await this.readyToExchange(thread);
    return worktree.apply(options);
  }

  async update(thread: Thread, options?: UpdateOptions): Promise<ExchangeOutcome> {
    const worktree = await this.readyToExchange(thread);
    await this.needs.host.saveBeforeTurn([worktree.site.folder]);
    const outcome = await worktree.update(options);
    thread.context.refresh();
    return outcome;
  }

  /** Where a thread that is being opened works. */
  async place(key: string): Promise<Placement> {
    const { records, checkout, threads, tasks } = this.needs;
    await records.refresh();
    await this.recover();
    const reopen = () => {
      const thread = threads().find(key);
      if (thread) tasks.add(thread.queue.settled().then(() => threads().close(thread)));
    };
    return new ThreadPlacement(key, this.of(key), {
      records,
      folder: checkout,
      cleanUp: this.cleanUp,
      reopen,
    });
  }

  async dispose(): Promise<void> {
    await Promise.all([...this.known.values()].map((worktree) => worktree.dispose()));
    await this.claimed?.then(
      (release) => release(),
      () => undefined,
    );
  }

  private async readyToExchange(thread: Thread): Promise<Worktree> {
    const worktree = this.requireQuiet(thread);
    await thread.changes.settled();
    await worktree.present();
    await this.needs.host.saveBeforeTurn([worktree.site.root]);
    return worktree;
  }

  /** The thread's worktree. Throws while a turn runs there, which may have made half of a change. */
  requireQuiet({ key }: Thread): Worktree {
    const worktree = requireWorktree(this.of(key));
    const isAtWork = ({ checkout, status }: Thread) => checkout.worktree === worktree && status.running;
    if (this.needs.threads().all.some(isAtWork)) {
      throw new Error("Codex is still working in this worktree. Wait for the turn, or stop it.");
    }
    return worktree;
  }

  /** With a thread, that works there from now on. Without, the plan is held for this window to carry out. */
  private async plan(branch: string | undefined, thread: string | undefined): Promise<Worktree> {
    const { host, checkout, records } = this.needs;
    const record = await planWorktree(checkout.root, host.home, branch);
    const name = path.basename(record.top);
    const { presence } = checkout.changes;
    await Promise.all([presence.announce(), branch ?? host.saveBeforeTurn([checkout.root])]);
    await records.update((values) => {
      values.worktrees[name] = { ...record, window: thread ? undefined : presence.id };
      if (thread) placeOf(values, thread).worktree = name;
    });
    return this.named(name);
  }

  /** The last window may have died before a worktree that it was done with had gone. */
  private async start(): Promise<void> {
    await this.recover();
    for (const key of await this.cleanUp.halfDeleted()) await this.needs.threads().erase(key);
    if (this.all.length > 0) await this.cleanUp.run();
  }

  /** Whoever asks while a recovery runs waits for that one. */
  private recover(): Promise<void> {
    return (this.recovering ??= this.recoverEach().finally(() => (this.recovering = undefined)));
  }

  private async recoverEach(): Promise<void> {
    for (const worktree of this.all) {
      await worktree
        .recover()
        .catch((error: unknown) =>
          this.needs.store.root.report(
            `Work on the worktree ${worktree.site.top} was cut off, and cannot be put right yet: ${errorMessage(error)}`,
          ),
        );
    }
  }

  private nameAt(file: string): string | undefined {
    return isInside(this.dir, file) ? path.relative(this.dir, file).split(path.sep)[0] : undefined;
  }

  private named(name: string): Worktree {
    const { records, checkout, store, changed } = this.needs;
    let worktree = this.known.get(name);
    if (!worktree) {
      worktree = new Worktree(new Site(records.get(name), checkout.root, store.root.report), this.shared);
      this.known.set(name, worktree);
      let last = "";
      worktree.onChange(() => {
        // The setup's output is only its own threads' business.
        const now = [worktree?.task, worktree?.problem, worktree?.setup.state?.step].join();
        if (now !== last) changed();
        checkout.changes.marks.hideAway();
        last = now;
      });
    }
    return worktree;
  }
}
