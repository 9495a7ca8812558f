import { type CheckView, isFailure } from "../../messages/checks";
import type { Thread, ThreadEvent } from "../../threads";
import type { Needs } from "../needs";
import type { CheckRecords } from "./records";
import { Rounds } from "./rounds";
import { CheckRunner } from "./runner";

const MAX_COMMAND_CHARS = 2000;

/** Why this cannot be a check's command, if it cannot. */
export function commandProblem(command: string): string | undefined {
  if (command.length > MAX_COMMAND_CHARS) {
    return `A check can have ${MAX_COMMAND_CHARS.toLocaleString("en")} characters. Put a longer one in a script.`;
  }
  // A second line is more likely a message for Codex than a second command, and would decide the exit code alone.
  return /[\n\r]/.test(command.trim()) ? "A check is one line. Join several commands with &&." : undefined;
}

/** The check of one open thread. */
export class ThreadCheck {
  readonly runner: CheckRunner;
  private rounds: Rounds | undefined;

  constructor(
    private readonly thread: Thread,
    private readonly records: CheckRecords,
    private readonly needs: Needs,
  ) {
    this.runner = new CheckRunner(thread, records, needs);
    thread.transcript.checkOf = (turnId) => this.runner.resultAfter(turnId);
    thread.onEvent((event) => this.observe(event));
  }

  get command(): string | undefined {
    return this.records.of(this.thread.key).command;
  }

  get view(): CheckView | null {
    const { command, runner } = this;
    if (!command) return null;
    const latest = runner.latest?.command === command ? runner.latest : null;
    return { command, running: runner.running && { ...runner.running }, latest };
  }

  /** It takes effect for a turn that is running, and starts nothing by itself. Undefined or a blank clears it. */
  async set(given: string | undefined): Promise<void> {
    const command = given?.trim() ? given.trim() : undefined;
    const problem = command && commandProblem(command);
    if (problem) throw new Error(problem);
    if (command === this.command) return;
    const stored = this.records.update(this.thread.key, () => ({ command }));
    this.rounds?.interrupt();
    if (command && this.thread.status.working) this.follow();
    await stored;
  }

  /** During a turn, it runs when that is over. */
  run(): void {
    if (!this.command) throw new Error("This thread has no check. Give it one, as in /check npm test.");
    this.follow((rounds) => rounds.runByHand());
  }

  /** Sends the latest failure to Codex, and goes on until the check passes. */
  async fix(): Promise<void> {
    const report = await this.runner.report();
    const { latest } = this.runner;
    if (!latest || !isFailure(latest) || !this.command || this.rounds?.isOpen) return;
    this.follow((rounds) => rounds.sendBack(latest, report));
  }

  private observe(event: ThreadEvent): void {
    if (event.type === "turnStarted" && this.command) this.follow();
    if (this.rounds?.isOpen) this.rounds.observe(event);
  }

  private follow(first?: (rounds: Rounds) => void): void {
    if (this.rounds?.isOpen) return first?.(this.rounds);
    const { thread, runner, needs } = this;
    const rounds = new Rounds({
      thread,
      runner,
      command: () => this.command,
      maxRounds: () => needs.host.checkSettings(needs.session.folder).rounds,
    });
    this.rounds = rounds;
    first?.(rounds);
    needs.session.tasks.add(rounds.follow());
  }
}
