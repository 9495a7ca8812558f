import type { Reporter } from "../events";
import { idle, reduce, type RunAction, type RunState } from "../state";

/** Holds a thread's run state, and announces each turn that appears in it, whoever started the turn. */
export class Running {
  private current = idle;

  constructor(private readonly report: Reporter) {}

  get state(): RunState {
    return this.current;
  }

  apply(action: RunAction): void {
    const before = this.current;
    this.current = reduce(before, action);
    if (this.current === before) return;
    const { turn } = this.current;
    if (turn?.id && !before.turn?.id) {
      this.report.emit({ type: "turnStarted", turnId: turn.id, origin: turn.origin });
    }
    this.report.changed();
  }
}
