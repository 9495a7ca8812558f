import { errorMessage } from "../../base/errors";
import type { CheckResult, CheckView } from "../../messages/checks";
import { CommandRecord, lastFooter, type Thread } from "../../threads";
import type { Needs } from "../needs";
import { type CheckRecords, withEarlier } from "./records";

/** Enough for the few lines that the panel shows of a running check. */
const LIVE_OUTPUT_CHARS = 2000;

interface Run {
  signal: AbortSignal;
  byHand: boolean;
  /** Is told what to show for it, whenever there is something new to draw. */
  onStep: (step: string | undefined) => void;
}

/** Runs one thread's check, and keeps its results. */
export class CheckRunner {
  running: CheckView["running"] = null;
  private readonly runs;

  constructor(
    private readonly thread: Thread,
    private readonly records: CheckRecords,
    private readonly needs: Needs,
  ) {
    this.runs = records.runsOf(thread.key);
    if (records.of(thread.key).latest) needs.session.tasks.add(this.runs.refresh().then(needs.changed));
  }

  get latest(): CheckResult | undefined {
    return this.running ? undefined : this.records.of(this.thread.key).latest;
  }

  resultAfter(turnId: string): CheckResult | undefined {
    if (this.records.of(this.thread.key).latest?.turnId === turnId) return this.latest;
    const earlier = this.runs.value.earlier.find((result) => result.turnId === turnId);
    return earlier && { ...earlier, replaced: true };
  }

  /** The latest run's command, the end of its output and its exit code, as plain text. */
  async report(): Promise<string> {
    await this.runs.refresh();
    return this.runs.value.output;
  }

  /** Never rejects. */
  async run(command: string, { signal, byHand, onStep }: Run): Promise<CheckResult> {
    const { thread, needs } = this;
    const turnId = lastFooter(thread.transcript.rows)?.turnId;
    const running = (this.running = { startedAt: needs.clock.now(), output: "" });
    const record = new CommandRecord(command, undefined);
    record.replace("");
    const showRunning = () => onStep(`Checking with ${command}`);
    showRunning();
    // This is what stands if the window closes now.
    await this.store({ command, turnId, status: "unfinished" }, { output: "", fingerprint: undefined });

    const onOutput = (text: string) => {
      record.append(text);
      running.output = (running.output + text).slice(-LIVE_OUTPUT_CHARS);
      showRunning();
    };
    const { fingerprint, ...outcome } = await this.attempt(command, { signal, byHand, onOutput });
    record.ended = { exitCode: outcome.exitCode };
    const result = { command, turnId, ...outcome };
    const stored = this.store(result, { output: record.text, fingerprint });
    if (this.running === running) this.running = null;
    onStep(undefined);
    await stored;
    return result;
  }

  /** Makes this the latest result. A failed write is the store's to report, and changes nothing about the result. */
  async store(result: CheckResult, details: { output?: string; fingerprint?: string | undefined } = {}) {
    const { output, ...ofFiles } = details;
    const { key } = this.thread;
    const { latest } = this.records.of(key);
    const replaced = latest?.turnId && latest.turnId !== result.turnId ? latest : undefined;
    await Promise.allSettled([
      this.runs.update((runs) => ({
        earlier: replaced ? withEarlier(runs.earlier, replaced) : runs.earlier,
        output: output ?? runs.output,
      })),
      this.records.update(key, () => ({ latest: result, ...ofFiles })),
    ]);
  }

  private async attempt(
    command: string,
    { signal, byHand, onOutput }: Omit<Run, "onStep"> & { onOutput: (text: string) => void },
  ): Promise<Omit<CheckResult, "command"> & { fingerprint?: string | undefined }> {
    const { thread, needs } = this;
    const { root, changes } = thread.checkout;
    const { timeLimitMs } = needs.host.checkSettings(needs.session.folder);
    let toolWrites = 0;
    const watching = changes.fileStates.onToolWrite(root, () => toolWrites++);
    try {
      await thread.shell.prepare({ save: byHand, signal });
      const before = await changes.fileStates.of(root);
      const earlierWrites = toolWrites;
      const startedAt = performance.now();
      const { exitCode, timedOut } = await thread.shell.run(command, { timeLimitMs, onOutput, signal });
      const durationMs = Math.round(performance.now() - startedAt);
      const after = await changes.fileStates.of(root);
      // A new file is most likely the check's own report, unless another thread has been at work.
      const hasGrown = toolWrites > earlierWrites && before?.fingerprint !== after?.fingerprint;
      return {
        ...(timedOut ? { status: "timedOut" } : { status: exitCode === 0 ? "passed" : "failed", exitCode }),
        durationMs,
        outdated: !before || !after || before.isAlteredIn(after) || hasGrown,
        fingerprint: after?.fingerprint,
      };
    } catch (error) {
      const wasStopped = error instanceof Error && error.name === "AbortError";
      return wasStopped ? { status: "stopped" } : { status: "unfinished", problem: errorMessage(error) };
    } finally {
      watching.dispose();
    }
  }
}
