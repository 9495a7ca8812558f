import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { errorMessage } from "../base/errors";
import { realPath } from "../base/paths";
import { gitDirOf, type Head, readHead } from "../git/head";
import type { ActiveThread } from "./activeThreads";
import { Activity } from "./activity";
import { type Change, ChangeDetector } from "./changeDetector";
import type { Claimed, LedgerWriter } from "./ledgerWriter";
import type { Services } from "./services";
import { yieldIfDue } from "./yieldIfDue";

/** How long a change is kept in case a late notification claims it. A huge one takes many seconds to arrive. */
const CLAIM_WAIT_MS = 60_000;
const SETTLE_MS = 250;
/** VS Code drops a listener that holds up saves for longer than 1.5 s. */
const LONGEST_HOLD_UP_MS = 1000;
/** How long Codex may go on writing after the VS Code window has closed or crashed. */
const graceMs = { closed: 10_000, died: 10 * 60_000 };

const doubts = {
  guess: "Some files changed just before a command of Codex began, and may be your work.",
  terminal: "Some files changed while a command of yours ran in the terminal, and may be your work.",
  late: "Some files changed long after the turn, while a command of its still ran, and may be your work.",
  shared: "Another thread was at work in this folder at the same time, and some changes may be its own.",
};

/** Watches a thread's folders for as long as Codex can write there: one turn, or more while commands outlive it. */
export class Recording implements ActiveThread {
  readonly activity = new Activity();
  readonly detector: ChangeDetector;
  readonly threadKey: string;
  /** Why the checkpoint of the coming turn is incomplete. */
  gaps: string[] = [];
  /** The latest turn, once one has started. */
  turnId: string | undefined;
  private heads: Record<string, Head> = {};
  private unclaimed: Change[] = [];
  private readonly inOrder = pLimit(1);
  private nextCapture: Promise<void> | undefined;
  private timer: NodeJS.Timeout | undefined;
  private stopWatching: (() => Promise<void>) | undefined;

  constructor(
    private readonly services: Services,
    private readonly ledgerWriter: LedgerWriter,
  ) {
    this.threadKey = ledgerWriter.threadKey;
    this.detector = new ChangeDetector(services.checkpoints);
  }

  /** Never rejects. A root that cannot be copied is reported in `gaps`. */
  checkpoint(roots: string[]): Promise<void> {
    return this.inOrder(async () => {
      await this.collect();
      [this.unclaimed, this.gaps, this.heads] = [[], [], {}];
      for (const root of roots.map(realPath)) {
        await this.detector.add(root).catch((error: unknown) => {
          this.gaps.push(`No checkpoint of ${root} could be taken: ${errorMessage(error)}`);
        });
      }
      for (const [root, { overLimit, repositories }] of this.detector.snapshots) {
        if (overLimit) {
          this.gaps.push(`${root} is too large to copy in full. Ignore more of it in .gitignore.`);
        }
        for (const folder of new Set([root, ...repositories])) {
          const gitDir = gitDirOf(folder);
          if (gitDir) this.heads[folder] = readHead(gitDir);
        }
      }
    });
  }

  begin(turnId: string, roots: string[]): void {
    this.turnId = turnId;
    this.activity.quiet();
    const real = roots.map(realPath);
    this.ledgerWriter.begin({ id: turnId, roots: real, heads: this.heads });
    this.ledgerWriter.saveProgress(turnId, this.detector.snapshots, graceMs.died);
    if (this.stopWatching) return;
    const unregister = this.services.activeThreads.register(this, real);
    const unwatch = this.services.buffers.watch(this);
    this.stopWatching = () => {
      unwatch();
      return unregister();
    };
  }

  /** Records all changes up to now. Calls made before the scan begins share that scan. */
  capture(): Promise<void> {
    return (this.nextCapture ??= this.inOrder(() => {
      this.nextCapture = undefined;
      return this.collect();
    }));
  }

  /** Scans soon, so that two changes to one file by different authors are less likely to be seen as one. */
  diskChanged(): void {
    this.timer ??= setTimeout(() => {
      void this.capture().then(() => (this.timer = undefined));
    }, SETTLE_MS);
  }

  userRuns(): () => void {
    return this.activity.userRuns();
  }

  async userWrites(paths: string[], since?: number): Promise<() => Promise<void>> {
    // Record Codex's writes and merge them into the editor first, or the user's save would overwrite them.
    if (since === undefined) {
      const merged = this.capture().then(() => this.ledgerWriter.settled());
      await Promise.race([merged, sleep(LONGEST_HOLD_UP_MS, undefined, { ref: false })]);
    }
    const release = this.activity.holdForUser(paths, since ?? Date.now());
    return () => this.capture().then(release);
  }

  settled(): Promise<void> {
    return this.inOrder(() => undefined);
  }

  /** With `unfinished`, the next VS Code window to open the thread looks for what Codex wrote after this. */
  async end(unfinished = false): Promise<void> {
    const { turnId, stopWatching } = this;
    [this.turnId, this.stopWatching] = [undefined, undefined];
    clearTimeout(this.timer);
    if (!turnId) return;
    if (unfinished) this.ledgerWriter.saveProgress(turnId, this.detector.snapshots, graceMs.closed);
    else this.ledgerWriter.close(this.detector.snapshots);
    await stopWatching?.();
  }

  private async collect(): Promise<void> {
    const { turnId } = this;
    if (!turnId) return;
    const begunAt = Date.now();
    try {
      const fresh = await this.detector.next();
      this.ledgerWriter.record(await this.claim([...this.unclaimed, ...fresh]));
      if (fresh.length > 0 && this.turnId) {
        this.ledgerWriter.saveProgress(turnId, this.detector.snapshots, graceMs.died);
      }
      this.activity.forget(begunAt - CLAIM_WAIT_MS);
    } catch (error) {
      this.ledgerWriter.gap(turnId, `Not all changes could be recorded: ${errorMessage(error)}`);
    }
  }

  private async claim(changes: Change[]): Promise<Claimed[]> {
    if (changes.length === 0) return [];
    const { activeThreads, buffers } = this.services;
    const couldBeOthers = await activeThreads.others(this);
    const claimed: Claimed[] = [];
    const unclaimed = new Map<string, Change[]>();
    for (const change of changes) {
      await yieldIfDue();
      const { path } = change;
      const claim = this.activity.claim(path, change);
      if (this.activity.isUsers(path, change)) {
        // Codex may have written the file during the user's save, so still merge it into the editor.
        if (claim) buffers.follow([path]);
        continue;
      }
      if (!claim) {
        if (change.to > Date.now() - CLAIM_WAIT_MS) {
          unclaimed.set(path, [...(unclaimed.get(path) ?? []), change]);
        }
        continue;
      }
      // A file's steps must stay in order, so its earlier unclaimed changes now count as the user's.
      unclaimed.delete(path);
      if (claim.by === "patch") {
        // A scan can see a patch to an ignored file first. Skip that: the detector reports it again with
        // content.
        if (change.leftOut !== "ignored") claimed.push({ ...change, turnId: claim.turnId });
      } else if (!activeThreads.patchedByOther(this, path, change)) {
        const doubt = couldBeOthers(path, change) ? "shared" : this.activity.doubtAbout(claim, change);
        claimed.push({ ...change, turnId: claim.turnId, doubt: doubt && doubts[doubt] });
      }
    }
    this.unclaimed = [...unclaimed.values()].flat();
    return claimed;
  }
}
