import type { FollowUpEnding, Reporter } from "../events";

/** A caller's work that belongs to the thread's task, such as the check after a turn. The task is not over until it ends. */
export interface FollowUp {
  /** Aborted by Stop, and with a reason to show when the window closes. */
  readonly signal: AbortSignal;
  /** While it has a step, the thread counts as running. */
  setStep(step: string | undefined): void;
  /** Without an ending, nothing is announced: a turn's own end says how the task went. */
  end(ending?: FollowUpEnding): void;
}

export class FollowUps {
  private readonly open = new Set<{ step?: string | undefined; controller: AbortController }>();

  constructor(private readonly report: Reporter) {}

  get any(): boolean {
    return this.open.size > 0;
  }

  get step(): string | undefined {
    return [...this.open].find(({ step }) => step)?.step;
  }

  begin(): FollowUp {
    const entry = { step: undefined as string | undefined, controller: new AbortController() };
    this.open.add(entry);
    return {
      signal: entry.controller.signal,
      setStep: (step) => {
        entry.step = step;
        this.report.changed();
      },
      end: (ending) => {
        if (!this.open.delete(entry)) return;
        if (ending) this.report.emit({ type: "followUpEnded", ending });
        this.report.changed();
      },
    };
  }

  stop(): void {
    for (const { controller } of this.open) controller.abort();
  }

  cutOff(): void {
    for (const { controller } of this.open) controller.abort(new Error("The window was reloaded or closed."));
  }
}
