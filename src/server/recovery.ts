const MAX_CRASHES = 5;
const WINDOW_MS = 3 * 60_000;
const FIRST_WAIT_MS = 100;
const LONGEST_WAIT_MS = 5000;

export type Verdict = { waitMs: number } | { giveUp: string };

/** Decides whether, and how soon, to try again after a link was lost or could not be made. */
export class Recovery {
  private crashes: number[] = [];
  private outage: { since: number; tries: number } | undefined;

  linked(): void {
    this.outage = undefined;
  }

  /** Our child died, at its start or later, or a link that was up dropped. */
  crashed(now: number): Verdict {
    this.crashes = [...this.crashes.filter((time) => now - time < WINDOW_MS), now];
    if (this.crashes.length >= MAX_CRASHES) return { giveUp: "It failed five times in three minutes." };
    return this.unreachable(now);
  }

  /** The user's server is away, which costs us nothing and may well pass. */
  unreachable(now: number): Verdict {
    this.outage ??= { since: now, tries: 0 };
    if (now - this.outage.since >= WINDOW_MS) return { giveUp: "It has not come back in three minutes." };
    return { waitMs: Math.min(FIRST_WAIT_MS * 2 ** this.outage.tries++, LONGEST_WAIT_MS) };
  }
}
