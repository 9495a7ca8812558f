import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { firstFormat } from "../../base/store";
import { StoredCopy } from "../../base/storedCopy";
import type { AutomationView } from "../../messages/view";
import { type Alert, headlines } from "../../session/alerts";
import type { Needs } from "../needs";
import { readAddress } from "./address";
import { deliver } from "./deliver";
import type { Notice } from "./message";

const MAX_FAILURES = 50;
/** Until it has a name, a thread goes by the first line of its first message, which may be code. */
const UNNAMED = "Untitled thread";
const TEST: Notice = { state: "Codex Threads can reach you here", title: "This is a test" };

const failure = z.object({
  at: z.number(),
  /** That of the thread that it was about. */
  key: z.string().optional(),
  text: z.string(),
  reason: z.string(),
});
type Failure = z.infer<typeof failure>;
const format = firstFormat(z.object({ failures: z.array(failure).default([]) }));

/** Posts to the user's notification address while they are away, and keeps what did not arrive until they have seen that. */
export class Notifications {
  private readonly closing = new AbortController();
  private readonly stored;

  constructor(private readonly needs: Needs) {
    const { store, threads, tasks } = needs.session;
    this.stored = new StoredCopy(store.document("undelivered", format), format.empty(), needs.changed);
    threads.onAlert((alert) => this.alerted(alert));
    threads.onDelete((key) => tasks.add(this.forget((each) => each.key === key)));
  }

  get view(): AutomationView["undelivered"] {
    const last = this.failures.at(-1);
    return last ? { at: last.at, text: last.text, reason: last.reason, count: this.failures.length } : null;
  }

  /** Does nothing while the window is focused, or without an address. Give it no code, command or reply. */
  post(notice: Notice, key?: string): void {
    const { tasks, threads } = this.needs.session;
    if (!threads.unseen.focused && !this.closing.signal.aborted) tasks.add(this.send(notice, key));
  }

  /** Posts a test message. Throws with the reason if it does not arrive. */
  async test(): Promise<void> {
    const address = await this.address();
    if (!address) throw new Error("There is no notification address. Set one first.");
    const reason = await this.deliver(address, TEST);
    if (reason) throw new Error(`The test message was not delivered: ${reason}`);
  }

  /** The user has seen the failures. */
  dismiss(): Promise<void> {
    const seen = this.failures;
    return this.forget((each) => seen.some((other) => isDeepStrictEqual(each, other)));
  }

  async refresh(): Promise<void> {
    await this.stored.refresh();
  }

  dispose(): void {
    this.closing.abort();
  }

  private get failures(): Failure[] {
    return this.stored.value.failures;
  }

  private alerted({ thread: { key, status }, about }: Alert): void {
    // Several requests at once are one reason to come back.
    if (about === "request" && status.requests.length > 1) return;
    this.post({ title: status.name ?? UNNAMED, state: headlines[about] }, key);
  }

  private async send(notice: Notice, key: string | undefined): Promise<void> {
    const reason = await this.address().then(
      (address) => address && this.deliver(address, notice),
      () => "The address could not be read from VS Code's secret storage.",
    );
    if (!reason) return;
    const failed = { at: this.needs.clock.now(), key, text: `${notice.state}: ${notice.title}`, reason };
    await this.change((failures) => [...failures, failed].slice(-MAX_FAILURES));
  }

  private async address(): Promise<URL | undefined> {
    const stored = await this.needs.host.notificationAddress();
    return stored ? readAddress(stored) : undefined;
  }

  private deliver(address: URL, notice: Notice): Promise<string | undefined> {
    return deliver(address, notice, { clock: this.needs.clock, closing: this.closing.signal });
  }

  private async forget(isOver: (each: Failure) => boolean): Promise<void> {
    if (this.failures.some(isOver)) await this.change((failures) => failures.filter((each) => !isOver(each)));
  }

  private change(change: (failures: Failure[]) => Failure[]): Promise<void> {
    return this.stored.updateOrKeep(({ failures }) => ({ failures: change(failures) }));
  }
}
