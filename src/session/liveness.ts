import type { Clock } from "../base/clock";
import type { Disposable } from "../base/emitter";
import type { Connection } from "../server/connection";
import { ifRefused } from "../server/errors";

export const CHECK_INTERVAL_MS = 10_000;

/** Tells a hung Codex from a silent one, which sends nothing while the model thinks or writes a long patch. */
export class Liveness {
  /** A request that costs Codex nothing has had no answer from one check to the next. */
  unanswered = false;
  private asked = false;

  constructor(
    private readonly clock: Clock,
    private readonly turnRuns: () => boolean,
    private readonly changed: () => void,
  ) {}

  watch(connection: Connection): void {
    let timer: Disposable;
    const checkLater = () => {
      timer = this.clock.after(CHECK_INTERVAL_MS, () => {
        checkLater();
        if (this.turnRuns()) this.check(connection);
      });
    };
    checkLater();
    connection.onClose(() => {
      timer.dispose();
      this.answered();
    });
  }

  private check(connection: Connection): void {
    if (this.asked) this.report(true);
    this.asked = true;
    // A refusal is an answer too. A timeout is not, and the next check asks again.
    connection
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
    this.changed();
  }
}
