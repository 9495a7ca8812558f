import { randomUUID } from "node:crypto";
import pLimit from "p-limit";
import type { Clock } from "../../base/clock";
import { type Disposable, Emitter } from "../../base/emitter";
import { errorMessage } from "../../base/errors";
import { omit } from "../../base/lists";
import type { Store } from "../../base/store";
import { StoredCopy } from "../../base/storedCopy";
import type { Tasks } from "../../base/tasks";
import { alarm } from "../alarm";
import * as rules from "./rules";
import { type Ending, type Plan, type Progress, type Run, type Schedule, schedulesFormat } from "./schedule";
import { timingProblem } from "./times";

/** Nothing announces that a disk takes writes again, or that another window has died. */
const RETRY_MS = 60_000;

const UNKNOWN: Ending = {
  outcome: "failed",
  detail: "Its window closed before it ended, so its outcome is unknown. It is not repeated.",
};

/** Carries out a run that has been recorded. */
export interface Runner {
  /** Rejects as soon as the signal is aborted. `report` resolves once the progress is stored. */
  run(
    plan: Plan,
    run: Run,
    report: (progress: Progress) => Promise<void>,
    signal: AbortSignal,
  ): Promise<Ending>;
  /** Sees to it that the message of a run that was cut off never goes. Resolves with whether its thread calls for the user. */
  withdraw(thread: string): Promise<boolean>;
}

interface Needs {
  store: Store;
  clock: Clock;
  tasks: Tasks;
  runner: Runner;
  presence: { id: string; announce(): Promise<void> };
  isAlive: (window: string) => Promise<boolean>;
  changed: () => void;
}

/**
 * A folder's schedules. Every window that has the folder open tries to claim each due time, in one locked update of
 * the stored records, and the one that succeeds runs it.
 */
export class Schedules {
  /** This window has recorded a failure that no thread tells of, or one that has paused its schedule. */
  readonly onFailure;
  private readonly failed: Emitter<{ id: string; schedule: Schedule }>;
  private readonly stored;
  private readonly inOrder = pLimit(1);
  /** This window's runs, by id, until their ends are recorded. */
  private readonly active = new Map<string, Promise<void>>();
  private readonly closing = new AbortController();
  private readonly openedAt: number;
  /** Since when due times could not be recorded. */
  private failingSince: number | undefined;
  private timer: Disposable | undefined;

  constructor(private readonly needs: Needs) {
    const document = needs.store.document("schedules", schedulesFormat);
    this.stored = new StoredCopy(document, schedulesFormat.empty(), needs.changed);
    this.failed = new Emitter(needs.tasks);
    this.onFailure = this.failed.event;
    this.openedAt = needs.clock.now();
  }

  /** By id, oldest first. */
  get all(): Readonly<Record<string, Schedule>> {
    return this.stored.value.schedules;
  }

  /** Resolves with its id. Rejects, with the next step, if its times will not do. */
  async create(plan: Plan): Promise<string> {
    const id = randomUUID();
    const schedule = rules.newSchedule(this.checked(plan), this.needs.clock.now());
    await this.inOrder(() => this.write((all) => ({ ...all, [id]: schedule })));
    await this.runDue();
    return id;
  }

  async edit(id: string, plan: Plan): Promise<void> {
    // The times that were due under the old plan get their records first.
    await this.runDue();
    await this.change(id, (schedule, now) => rules.edit(schedule, this.checked(plan), now));
    if (!this.all[id]) throw new Error("This schedule has been deleted meanwhile.");
  }

  pause(id: string): Promise<void> {
    return this.change(id, rules.pause);
  }

  async resume(id: string): Promise<void> {
    await this.runDue();
    await this.change(id, rules.resume);
  }

  async markSeen(id: string): Promise<void> {
    if (this.all[id]?.unseen) await this.change(id, (schedule) => ({ ...schedule, unseen: undefined }));
  }

  /** Its threads stay, and one that runs goes on. */
  async delete(id: string): Promise<void> {
    await this.inOrder(() => this.write((all) => omit(all, id)));
    await this.runDue();
  }

  /** Resolves with false if a run is open, here or in another window. It works during a pause too. */
  async runNow(id: string): Promise<boolean> {
    await this.runDue();
    return this.inOrder(() => this.claim(id, rules.recordAsked));
  }

  /** A thread has been deleted. The record of its run stays. */
  async forgetThread(key: string): Promise<void> {
    for (const [id, { runs }] of Object.entries(this.all)) {
      const run = runs.find(({ thread }) => thread === key);
      if (run) {
        await this.change(id, (each) =>
          rules.changeRun(each, run.id, { thread: undefined, answer: undefined }),
        );
      }
    }
  }

  /** Reads what is stored. What is due by that starts a moment later, so that a folder's opening does not wait for it. */
  refresh(): Promise<void> {
    return this.inOrder(async () => {
      if (await this.stored.refresh()) this.wakeAt(this.needs.clock.now());
    });
  }

  /** Ends the runs of windows that have died, and starts what is due. It writes only if there is something to record. */
  runDue(): Promise<void> {
    const { clock } = this.needs;
    return this.inOrder(async () => {
      if (this.closing.signal.aborted) return;
      try {
        await this.stored.refresh();
        for (const id of Object.keys(this.all)) await this.catchUp(id);
      } catch (error) {
        this.failingSince ??= clock.now() - RETRY_MS;
        this.wakeAt(clock.now() + RETRY_MS);
        throw error;
      }
      this.failingSince = undefined;
      const all = Object.values(this.all);
      const runsElsewhere = all.map(rules.openRun).some((run) => run && !this.active.has(run.id));
      const next = all.flatMap((each) => rules.dueTimes(each, 1));
      this.wakeAt(Math.min(...next, runsElsewhere ? clock.now() + RETRY_MS : Infinity));
    });
  }

  /** Resolves once the runs of this window have ended. */
  async settled(): Promise<void> {
    await this.inOrder(() => undefined);
    await Promise.allSettled(this.active.values());
  }

  /** Runs that are cut off are left as a kill would leave them, for the next window to end. */
  async dispose(): Promise<void> {
    this.closing.abort();
    this.timer?.dispose();
    await this.settled();
    await this.stored.flush();
  }

  private wakeAt(time: number): void {
    const { clock, tasks } = this.needs;
    this.timer?.dispose();
    if (time === Infinity || this.closing.signal.aborted) return;
    this.timer = alarm(clock, time, () => tasks.add(this.runDue()));
  }

  private checked(plan: Plan): Plan {
    const problem = timingProblem(plan, this.needs.clock.now());
    if (problem) throw new Error(problem);
    return plan;
  }

  private async catchUp(id: string): Promise<void> {
    const { clock, presence, isAlive } = this.needs;
    for (const run of this.all[id]?.runs ?? []) {
      if (!run.window) continue;
      const goesOn = run.window === presence.id ? this.active.has(run.id) : await isAlive(run.window);
      if (!goesOn) await this.endUnknown(id, run.id);
    }
    const isDue = (schedule?: Schedule) => schedule && rules.dueTimes(schedule, 1, clock.now()).length > 0;
    while (isDue(this.all[id]) && !this.closing.signal.aborted) {
      await this.claim(id, (schedule, claim) =>
        rules.recordDue(schedule, claim, (time) => this.whyLate(time)),
      );
    }
  }

  private whyLate(time: number): string {
    const { closed, unstored, asleep } = rules.missedBecause;
    if (time < this.openedAt) return closed;
    return time >= (this.failingSince ?? Infinity) ? unstored : asleep;
  }

  /** Starts a run only if the rule's record of it has reached the disk. */
  private async claim(
    id: string,
    rule: (schedule: Schedule, claim: rules.Claim) => Schedule,
  ): Promise<boolean> {
    const { presence, tasks } = this.needs;
    await presence.announce();
    const runId = randomUUID();
    await this.update(id, (schedule, now) => rule(schedule, { id: runId, window: presence.id, now }));
    const [plan, run] = [this.all[id]?.plan, this.find(id, runId)];
    if (!plan || !run) return false;
    const running = this.carryOut(id, plan, run).finally(() => this.active.delete(runId));
    this.active.set(runId, running);
    tasks.add(running);
    return true;
  }

  private async carryOut(id: string, plan: Plan, run: Run): Promise<void> {
    const { signal } = this.closing;
    const report = (progress: Progress) =>
      this.inOrder(() =>
        this.update(id, (each) =>
          rules.openRun(each)?.id === run.id ? rules.changeRun(each, run.id, progress) : each,
        ),
      );
    const ending = await this.needs.runner
      .run(plan, run, report, signal)
      .catch((error: unknown): Ending | undefined =>
        signal.aborted ? undefined : { outcome: "failed", detail: errorMessage(error) },
      );
    if (ending) await this.inOrder(() => this.end(id, run.id, ending));
  }

  private async endUnknown(id: string, runId: string): Promise<void> {
    // Read again, since the window may have named its thread, or ended the run, just before it closed.
    await this.stored.refresh();
    const run = this.find(id, runId);
    if (!run?.window) return;
    const announced = !!run.thread && (await this.needs.runner.withdraw(run.thread));
    await this.end(id, runId, { ...UNKNOWN, announced });
  }

  private async end(id: string, runId: string, ending: Ending): Promise<void> {
    const [now, before] = [this.needs.clock.now(), this.all[id]?.unseen?.failed ?? 0];
    await this.stored.updateOrKeep(({ schedules }) => ({
      schedules: changeOne(schedules, id, (schedule) => rules.recordEnd(schedule, runId, ending, now)),
    }));
    const schedule = this.all[id];
    if (!schedule?.unseen || schedule.unseen.failed <= before) return;
    this.failed.fire({ id, schedule });
    if (schedule.paused) this.needs.tasks.add(this.runDue());
  }

  private find(id: string, runId: string): Run | undefined {
    return this.all[id]?.runs.find((run) => run.id === runId);
  }

  private async change(id: string, rule: (schedule: Schedule, now: number) => Schedule): Promise<void> {
    await this.inOrder(() => this.update(id, rule));
    await this.runDue();
  }

  private update(id: string, rule: (schedule: Schedule, now: number) => Schedule): Promise<void> {
    return this.write((all) => changeOne(all, id, (schedule) => rule(schedule, this.needs.clock.now())));
  }

  private write(change: (all: Record<string, Schedule>) => Record<string, Schedule>): Promise<void> {
    return this.stored.update(({ schedules }) => ({ schedules: change(schedules) }));
  }
}

/** Another window may have deleted it. */
const changeOne = (all: Record<string, Schedule>, id: string, change: (schedule: Schedule) => Schedule) =>
  all[id] ? { ...all, [id]: change(all[id]) } : all;
