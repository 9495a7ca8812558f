import type { Connection } from "../server/connection";
import { ifRefused } from "../server/errors";

const CHECK_INTERVAL_MS = 10_000;

/** Tells a hung Codex from a silent one, which sends nothing while the model thinks or writes a long patch. */
export class Liveness {
  /** A request that costs Codex nothing has had no answer from one check to the next. */
  unanswered = false;
  private asked = false;
  private connection: Connection | undefined;

  constructor(private readonly owner: { turnRuns(): boolean; changed(): void }) {}

  watch(connection: Connection): void {
    this.connection = connection;
    const timer = setInterval(() => void this.check(), CHECK_INTERVAL_MS).unref();
    connection.onClose(() => {
      clearInterval(timer);
      this.connection = undefined;
      this.answered();
    });
  }

  async check(): Promise<void> {
    if (!this.connection || !this.owner.turnRuns()) return;
    if (this.asked) this.report(true);
    this.asked = true;
    // One that times out is no answer, and the next check asks again.
    await this.connection
      .request("thread/loaded/list", { limit: 1 })
      .catch(ifRefused(undefined))
      .then(
        () => this.answered(),
        () => undefined,
      );
  }

  private answered(): void {
    this.asked = false;
    this.report(false);
  }

  private report(unanswered: boolean): void {
    if (unanswered === this.unanswered) return;
    this.unanswered = unanswered;
    this.owner.changed();
  }
}
