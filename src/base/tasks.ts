import { errorMessage } from "./errors";
import type { Log } from "./log";

/** Runs work that no caller waits for. A failure is logged, and `settled` lets a shutdown wait for the rest. */
export class Tasks {
  private readonly pending = new Set<Promise<unknown>>();

  constructor(private readonly log: Log) {}

  /** Calls `work` at once, and never throws. */
  run(work: () => unknown): void {
    const rest = this.guard(work);
    if (!rest) return;
    this.pending.add(rest);
    void rest.then(() => this.pending.delete(rest));
  }

  add(work: Promise<unknown>): void {
    this.run(() => work);
  }

  /** Like `run`, but `settled` does not wait for it. That suits work that may wait for the user. */
  runDetached(work: () => unknown): void {
    void this.guard(work);
  }

  async settled(): Promise<void> {
    await Promise.all(this.pending);
  }

  private guard(work: () => unknown): Promise<unknown> | undefined {
    try {
      const result = work();
      if (result instanceof Promise) {
        return result.catch((error: unknown) => this.log.warn(errorMessage(error)));
      }
    } catch (error) {
      this.log.error(error instanceof Error ? (error.stack ?? error.message) : String(error));
    }
    return undefined;
  }
}
