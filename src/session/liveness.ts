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
  private connection: Connection | undefined;
  private timer: Disposable | undefined;

  constructor(
    private readonly clock: Clock,
    private readonly turnRuns: () => boolean,
    private readonly changed: () => void,
  ) {}

  watch(connection: Connection): void {
    this.connection = connection;
    connection.onClose(() => {
      if (this.connection === connection) this.connection = undefined;
      this.update();
      this.answered();
    });
    this.update();
  }

  /** Call it when a turn may have started or ended. There is a timer only while one runs. */
  update(): void {
    if (!this.connection || !this.turnRuns()) {
      this.timer?.dispose();
      this.timer = undefined;
      return;
    }
    this.timer ??= this.clock.after(CHECK_INTERVAL_MS, () => {
      this.timer = undefined;
      if (this.connection) this.check(this.connection);
      this.update();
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
