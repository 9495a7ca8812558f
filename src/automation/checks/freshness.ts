import type { Disposable } from "../../base/emitter";
import type { Needs } from "../needs";
import type { CheckRecords } from "./records";

/** A save or a checkout changes many files at once, and one scan is enough for them. */
const SCAN_AFTER_MS = 400;

/** Marks a check's result as out of date once the files differ from those that it ran on. */
export class Freshness {
  private timer: Disposable | undefined;
  private readonly subscriptions: Disposable[];

  constructor(
    private readonly records: CheckRecords,
    private readonly needs: Needs,
  ) {
    const { checkout, threads } = needs.session;
    this.subscriptions = [
      checkout.changes.fileStates.onWrite(() => this.filesMayDiffer()),
      threads.onOpen(() => this.filesMayDiffer()),
    ];
  }

  /** A result is up to date, and no scan is due yet. */
  get isWatching(): boolean {
    return !this.timer && this.fresh.length > 0;
  }

  filesMayDiffer(file?: string): void {
    const { session, clock } = this.needs;
    if (!this.isWatching) return;
    if (file && !session.checkout.changes.fileStates.counts(file)) return;
    this.timer = clock.after(SCAN_AFTER_MS, () => {
      this.timer = undefined;
      session.tasks.add(this.compare());
    });
  }

  dispose(): void {
    for (const each of [...this.subscriptions, this.timer]) each?.dispose();
  }

  /** The worktree of a closed thread is left alone until that thread is opened. */
  private get fresh(): { key: string; root: string; fingerprint: string }[] {
    const { threads, worktrees, checkout } = this.needs.session;
    return this.records.all.flatMap(([key, { latest, fingerprint }]) => {
      if (!latest || latest.outdated || fingerprint === undefined) return [];
      const own = worktrees.of(key) ? threads.find(key)?.checkout : checkout;
      return own?.isPresent ? { key, root: own.root, fingerprint } : [];
    });
  }

  private async compare(): Promise<void> {
    const { fresh } = this;
    for (const root of new Set(fresh.map((each) => each.root))) {
      const now = await this.needs.session.checkout.changes.fileStates.of(root, { ahead: true });
      for (const { key, fingerprint } of fresh.filter((each) => each.root === root)) {
        if (now?.fingerprint === fingerprint) continue;
        // The check may have run again meanwhile.
        await this.records.update(key, ({ latest, fingerprint: stored }) =>
          latest && stored === fingerprint ? { latest: { ...latest, outdated: true } } : {},
        );
      }
    }
  }
}
