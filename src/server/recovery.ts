const MAX_CRASHES = 5;
const RETRY_PERIOD_MS = 3 * 60_000;
const FIRST_WAIT_MS = 100;
const LONGEST_WAIT_MS = 5000;

export type Verdict = { waitMs: number } | { giveUp: string };

/** Decides whether, and how soon, to retry after a connection to Codex was lost or could not be made. */
export class Recovery {
  private crashes: number[] = [];
  private outage: { since: number; tries: number } | undefined;

  linked(): void {
    this.outage = undefined;
  }

  /** The Codex process died, at its start or later, or an established connection dropped. */
  crashed(now: number): Verdict {
    this.crashes = [...this.crashes.filter((time) => now - time < RETRY_PERIOD_MS), now];
    if (this.crashes.length >= MAX_CRASHES) return { giveUp: "It failed five times in three minutes." };
    return this.unreachable(now);
  }

  /**
   * The user's own server cannot be reached. Retrying is cheap, so this is limited by time and not by count.
   */
  unreachable(now: number): Verdict {
    this.outage ??= { since: now, tries: 0 };
    if (now - this.outage.since >= RETRY_PERIOD_MS) {
      return { giveUp: "It has not come back in three minutes." };
    }
    return { waitMs: Math.min(FIRST_WAIT_MS * 2 ** this.outage.tries++, LONGEST_WAIT_MS) };
  }
}
