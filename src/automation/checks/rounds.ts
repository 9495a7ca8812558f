import { randomUUID } from "node:crypto";
import { type CheckResult, isFailure, verdicts } from "../../messages/checks";
import type { FollowUp, FollowUpEnding, Thread, ThreadEvent } from "../../threads";
import type { CheckRunner } from "./runner";

const REQUEST =
  "The check has failed, and its output is attached. Find the cause and fix it, without weakening the check. " +
  "It runs again when you have finished.";

type TurnEnded = Extract<ThreadEvent, { type: "turnEnded" }>;

interface Needs {
  thread: Thread;
  runner: CheckRunner;
  command: () => string | undefined;
  maxRounds: () => number;
}

/** An ignored file that someone else may have written, such as a dev server's log, is no reason to check again. */
function hasChanged({ changes, checkout }: Thread, turnId: string): boolean {
  const { fileCount = 0, unsureCount = 0, unsure = [] } = changes.summary(turnId) ?? {};
  const ignored = unsure.filter(({ path }) => !checkout.changes.fileStates.counts(path));
  return fileCount + unsureCount > ignored.length;
}

/** Whether this turn continues earlier ones whose changes went unchecked, because an error or a reload cut them short. */
function takesUpChanges(thread: Thread, turnId: string): boolean {
  const footers = thread.transcript.rows.filter((row) => row.kind === "turn");
  const at = footers.findIndex((footer) => footer.turnId === turnId);
  let wasCutShort = false;
  for (const footer of footers.slice(0, Math.max(0, at)).reverse()) {
    const check = thread.transcript.checkOf?.(footer.turnId);
    if (check) return check.status === "unfinished";
    // A completed turn can be unchecked too, if a goal or the queue went on with the turn that was cut short.
    wasCutShort ||= !!footer.problem;
    if (!wasCutShort || (footer.status === "stopped" && !footer.problem)) return false;
    if (hasChanged(thread, footer.turnId)) return true;
  }
  return false;
}

/** One task of a thread, from its first turn until the check has passed or there is a reason to give up. */
export class Rounds {
  /** Files have changed that the check has not seen. */
  private isDue = false;
  /** The user has asked for this run, so a failure is theirs to look at. */
  private byHand = false;
  /** How often a failure has gone to Codex since the user's last message. */
  private round = 0;
  /** The failure that Codex is working on. */
  private failure: CheckResult | undefined;
  /** The turns that have ended since the last step. */
  private readonly ended: TurnEnded[] = [];
  /** Undefined unless the latest turn has completed, with no message held since. */
  private completed: TurnEnded | undefined;
  /** Ends the run that is under way. */
  private run: AbortController | undefined;
  private readonly followUp: FollowUp;
  private isOver = false;

  constructor(private readonly needs: Needs) {
    this.followUp = needs.thread.followUps.begin();
  }

  get isOpen(): boolean {
    return !this.isOver && !this.followUp.signal.aborted;
  }

  observe(event: ThreadEvent): void {
    if (event.type === "turnStarted") {
      if (event.origin === "user") this.round = 0;
      this.byHand = false;
      this.interrupt();
    } else if (event.type === "turnEnded") {
      this.ended.push(event);
      this.completed = event.status === "completed" ? event : undefined;
    } else if (event.type === "messageHeld") this.completed = undefined;
  }

  /** The check then runs as soon as the thread is idle. */
  runByHand(): void {
    if (!this.run) [this.isDue, this.byHand] = [true, this.isIdle];
  }

  /** Ends a run that a new turn or another command has overtaken. The check stays due. */
  interrupt(): void {
    this.run?.abort();
  }

  sendBack(failure: CheckResult, report: string): void {
    const { thread, maxRounds } = this.needs;
    const { status } = (this.failure = failure);
    const round = `round ${++this.round} of ${Math.max(this.round, maxRounds())}`;
    thread.submit({
      text: status === "timedOut" ? `${REQUEST} It was ended at its time limit.` : REQUEST,
      attachments: [{ id: randomUUID(), kind: "terminal", label: "Output", text: report }],
      origin: "automation",
      trigger: { kind: "check", label: `The check ${verdicts[status]}: ${round}` },
    });
  }

  /** Resolves when the task is over. */
  async follow(): Promise<void> {
    const { signal } = this.followUp;
    let ending: FollowUpEnding | undefined;
    try {
      do {
        await this.untilIdle();
        if (!signal.aborted) ending = await this.step();
      } while (!signal.aborted && (this.isOvertaken || this.byHand));
    } finally {
      this.isOver = true;
      this.followUp.end(signal.aborted ? "stopped" : ending);
    }
  }

  /** Undefined if a turn's own end has said how the task went, or if more follows. */
  private async step(): Promise<FollowUpEnding | undefined> {
    const { thread, runner, command, maxRounds } = this.needs;
    const turns = this.ended.splice(0);
    const { completed, byHand } = this;
    this.byHand = false;
    this.isDue ||= turns.some(({ turnId }) => hasChanged(thread, turnId) || takesUpChanges(thread, turnId));
    if (!completed && !byHand) return undefined;
    // Codex had no reason to change a file if the fault was in the command.
    this.isDue ||= !!this.failure && this.failure.command !== command();
    const isHalted = completed?.goal && thread.goal.current?.status !== "complete";
    const done = isHalted ? "goalHalted" : "finished";

    if (!this.isDue && this.failure && command()) {
      const latest = runner.latest ?? this.failure;
      await runner.store({ ...latest, turnId: completed?.turnId, gaveUp: "unchanged" });
      return "checkFailed";
    }
    const result = await this.check(byHand);
    if (!result) return this.stillFails && !isHalted ? "checkFailed" : done;
    if (result.status === "passed") return done;
    if (!isFailure(result) || byHand) return "checkFailed";
    // More turns would spend what the goal's budget or pause has ruled out, or do again what the user has just undone.
    if (done === "goalHalted") return done;
    if (turns.some(({ turnId }) => thread.changes.summary(turnId)?.state === "undone")) return "checkFailed";
    if (this.round >= maxRounds()) {
      await runner.store({ ...(runner.latest ?? result), gaveUp: this.round ? "rounds" : undefined });
      return "checkFailed";
    }
    const report = await runner.report();
    // The user's own message goes first.
    if (this.isOvertaken) this.isDue = true;
    else if (this.isOpen) this.sendBack(result, report);
    return undefined;
  }

  /** Undefined if there is nothing to check, or the run was overtaken by a turn. */
  private async check(byHand: boolean): Promise<CheckResult | undefined> {
    const { runner, command } = this.needs;
    const { followUp } = this;
    for (let line; this.isDue && this.isOpen && !this.isOvertaken && (line = command());) {
      this.run = new AbortController();
      const signal = AbortSignal.any([this.run.signal, followUp.signal]);
      const result = await runner.run(line, { signal, byHand, onStep: (step) => followUp.setStep(step) });
      this.run = undefined;
      if (signal.aborted) continue;
      [this.isDue, this.failure] = [false, undefined];
      return result;
    }
    return undefined;
  }

  /** A failure from before this task, such as one whose round met a usage limit, holds for the files as they are. */
  private get stillFails(): boolean {
    const { latest } = this.needs.runner;
    return !!latest && latest.command === this.needs.command() && isFailure(latest) && !latest.outdated;
  }

  private get isIdle(): boolean {
    const { status } = this.needs.thread;
    return !status.working && !status.hasPendingMessages;
  }

  /** A turn has begun since the last step, or is about to. */
  private get isOvertaken(): boolean {
    return !this.isIdle || this.ended.length > 0;
  }

  /** Resolves once the thread is idle with all its changes recorded, or has been stopped. */
  private async untilIdle(): Promise<void> {
    const { thread } = this.needs;
    const { signal } = this.followUp;
    while (!signal.aborted) {
      if (this.isIdle) {
        const turns = this.ended.length;
        await thread.changes.settled();
        if (this.isIdleAfter(turns)) return;
      } else await this.nextChange();
    }
  }

  private isIdleAfter(turns: number): boolean {
    return this.isIdle && this.ended.length === turns;
  }

  private nextChange(): Promise<void> {
    const { signal } = this.followUp;
    return new Promise((resolve) => {
      const wake = () => {
        listener.dispose();
        signal.removeEventListener("abort", wake);
        resolve();
      };
      const listener = this.needs.thread.onChange(() => this.isIdle && wake());
      signal.addEventListener("abort", wake);
    });
  }
}
