import type { CheckResult } from "../../messages/checks";
import type { Thread } from "../../threads";
import type { Needs } from "../needs";
import { Freshness } from "./freshness";
import { CheckRecords } from "./records";
import { ThreadCheck } from "./threadCheck";

/** The checks of a folder's threads. */
export class Checks {
  readonly freshness: Freshness;
  private readonly records: CheckRecords;
  private readonly open = new WeakMap<Thread, ThreadCheck>();

  constructor(private readonly needs: Needs) {
    const { store, threads, tasks } = needs.session;
    this.records = new CheckRecords(store, needs.changed);
    this.freshness = new Freshness(this.records, needs);
    threads.onOpen((thread) => this.of(thread));
    threads.onDelete((key) => tasks.add(this.records.forget(key)));
  }

  of(thread: Thread): ThreadCheck {
    const check = this.open.get(thread) ?? new ThreadCheck(thread, this.records, this.needs);
    this.open.set(thread, check);
    return check;
  }

  commandOf(key: string): string | undefined {
    return this.records.of(key).command;
  }

  /** The latest result of the check that the thread has now. None while it runs here. */
  resultOf(key: string): CheckResult | undefined {
    const thread = this.needs.session.threads.find(key);
    const { command, latest } = this.records.of(key);
    return latest?.command === command && !(thread && this.of(thread).runner.running) ? latest : undefined;
  }

  set(thread: Thread, command: string | undefined): Promise<void> {
    return this.of(thread).set(command);
  }

  async refresh(): Promise<void> {
    if (await this.records.refresh()) this.freshness.filesMayDiffer();
  }

  dispose(): void {
    this.freshness.dispose();
  }
}
