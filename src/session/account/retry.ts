const FIRST_WAIT_MS = 1000;
const LONGEST_WAIT_MS = 30_000;

/** Schedules one retry at a time, with exponential backoff. */
export class Retry {
  private failures = 0;
  private timer: NodeJS.Timeout | undefined;

  get failing(): boolean {
    return this.failures > 0;
  }

  later(attempt: () => void): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(attempt, Math.min(FIRST_WAIT_MS * 2 ** this.failures++, LONGEST_WAIT_MS));
  }

  stop(): void {
    clearTimeout(this.timer);
    this.failures = 0;
  }
}
