import { errorMessage } from "./errors";
import type { Log } from "./log";

/** Runs work that no caller waits for. A failure is logged, and `settled` lets a shutdown wait for the rest. */
export class Tasks {
  private readonly pending = new Set<Promise<unknown>>();

  constructor(private readonly log: Log) {}

  /** Calls `work` at once, and never throws. */
  run(work: () => unknown): void {
    try {
      const result = work();
      if (result instanceof Promise) this.add(result);
    } catch (error) {
      this.log.error(error instanceof Error ? (error.stack ?? error.message) : String(error));
    }
  }

  add(work: Promise<unknown>): void {
    const tracked = work
      .catch((error: unknown) => this.log.warn(errorMessage(error)))
      .finally(() => this.pending.delete(tracked));
    this.pending.add(tracked);
  }

  async settled(): Promise<void> {
    await Promise.all(this.pending);
  }
}
