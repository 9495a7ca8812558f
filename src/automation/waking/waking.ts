import pLimit from "p-limit";
import type { Disposable } from "../../base/emitter";
import { messageTooLong } from "../../messages/limits";
import type { WakeView } from "../../messages/wakes";
import { type Attachment, chipOf, type Thread } from "../../threads";
import type { Needs } from "../needs";
import { CommandWatch } from "./commands";
import { Courier, RETRY_MS } from "./courier";
import { LimitWatch } from "./limit";
import { isAtWork, ThreadWatch } from "./otherThreads";
import { isWatched, type Wake, Wakes } from "./wakes";
import { span } from "./words";

const MAX_SHOWN_CHARS = 1500;

interface Message {
  text: string;
  attachments: Attachment[];
}

const timeOf = ({ awaits }: Wake) => ("at" in awaits ? awaits.at : Number.MAX_SAFE_INTEGER);
const isTyped = ({ awaits }: Wake) => awaits.kind === "time" || awaits.kind === "thread";

/** The messages of a folder that wait for a time, a usage limit, a command or another thread. */
export class Waking {
  private readonly wakes: Wakes;
  private readonly courier: Courier;
  private readonly limits: LimitWatch;
  private readonly commands: CommandWatch;
  private readonly others: ThreadWatch;
  private nextRecovery: Disposable | undefined;
  private readonly recoveries = pLimit(1);
  /** A double click must not give a text back twice. */
  private readonly cancellations = pLimit(1);
  private readonly subscriptions: Disposable[];
  private disposed = false;

  constructor(private readonly needs: Needs) {
    const { session, clock, changed } = needs;
    const { threads, server, tasks } = session;
    const wakes = (this.wakes = new Wakes(needs));
    const shared = { session, clock, wakes };
    this.courier = new Courier(shared);
    this.limits = new LimitWatch(shared);
    this.commands = new CommandWatch(shared);
    this.others = new ThreadWatch(shared);

    session.waitingIn = (key) => this.of(key).flatMap((wake) => (isTyped(wake) ? titleText(wake) : []));
    this.subscriptions = [
      wakes.onChange(changed),
      threads.onOpen((thread) => this.follow(thread)),
      threads.onDelete((key) => tasks.add(this.forget(key))),
      session.onChange(() => wakes.all.length && tasks.add(this.others.noticeArchived())),
      server.onStop(() => this.commands.loseSight()),
      server.onUnlink(() => this.commands.loseSight()),
      server.onLink(() => this.recoverSoon()),
    ];
  }

  async refresh(): Promise<void> {
    await this.wakes.read();
    this.recoverSoon();
  }

  /** The next to go comes first. Those that wait for an event follow, as they were written. */
  view(key: string): WakeView[] {
    return this.of(key)
      .sort((a, b) => timeOf(a) - timeOf(b))
      .map(({ id, awaits, text, attachments, held }) => ({
        id,
        awaits,
        held,
        text: text.slice(0, MAX_SHOWN_CHARS),
        chips: attachments.map(chipOf),
      }));
  }

  /** The threads that a message of this one could wait for. */
  atWorkBeside(thread: Thread): Thread[] {
    return this.needs.session.threads.all.filter((other) => other !== thread && isAtWork(other));
  }

  /** Like the methods below, it resolves once the wake is on disk. */
  async sendAt(thread: Thread, message: Message, at: number): Promise<void> {
    await this.admit(thread, message);
    const label = `Sent after a wait of ${span(at - this.needs.clock.now())}`;
    const when = { awaits: { kind: "time", at }, dueAt: at, trigger: { kind: "later", label } } as const;
    await this.wakes.add({ key: thread.key, ...message, ...when });
  }

  async sendAfter(thread: Thread, message: Message, otherKey: string): Promise<void> {
    await this.admit(thread, message);
    const { threads } = this.needs.session;
    await threads.use(otherKey, (other) => this.others.add({ key: thread.key, ...message }, other));
  }

  continueAfterLimit(thread: Thread): Promise<void> {
    return this.limits.add(thread);
  }

  tellWhenEnded(thread: Thread, itemId: string): Promise<void> {
    return this.commands.add(thread, itemId);
  }

  /** Does nothing for a command that still runs, since there is nothing to tell. */
  async sendNow(id: string): Promise<void> {
    const { wakes } = this;
    if (wakes.awaiting("command").some((each) => each.id === id)) return;
    const early = wakes.awaiting("thread").find((each) => each.id === id);
    const news = early && (await this.others.newsSoFar(early));
    await wakes.change(id, ({ awaits, trigger }) => ({
      // It is no longer the time that sends it.
      trigger: awaits.kind === "time" ? undefined : trigger,
      ...news,
      dueAt: this.needs.clock.now(),
      held: undefined,
      window: wakes.thisWindow,
    }));
  }

  /** What the user typed and attached goes back to the composer. Does nothing for a wake that is on its way. */
  cancel(thread: Thread, id: string): Promise<void> {
    return this.cancellations(async () => {
      // Held first and removed last, so that it is neither sent nor lost in between.
      const wake = await this.wakes.change(
        id,
        ({ sender, held }) => (!sender || !!held) && { held: "You cancelled it." },
      );
      if (!wake) return;
      if (isTyped(wake)) {
        const attached = wake.attachments.filter(({ kind }) => kind !== "editor");
        thread.draft.restore(wake.text, attached);
        await thread.draft.flush();
      }
      await this.wakes.remove((each) => each.id === id);
    });
  }

  async dispose(): Promise<void> {
    this.disposed = true;
    this.nextRecovery?.dispose();
    this.courier.dispose();
    for (const each of this.subscriptions) each.dispose();
    await this.commands.leave();
  }

  private of(key: string): Wake[] {
    return this.wakes.all.filter((wake) => wake.key === key);
  }

  private async admit({ key, status }: Thread, { text, attachments }: Message): Promise<void> {
    const problem = messageTooLong(text.length);
    if (problem) throw new Error(problem);
    if (!text.trim() && !attachments.length) throw new Error("Type the message that is to wait.");
    const { cause, detail } = status.unavailable ?? {};
    if (cause === "archived" || cause === "gone") throw new Error(`This thread takes no messages. ${detail}`);
    if (!status.started) await this.needs.session.record.listAsDraft(key, true);
  }

  private follow(thread: Thread): void {
    const { tasks } = this.needs.session;
    thread.onEvent((event) => {
      if (this.disposed) return;
      tasks.add(this.limits.observe(thread, event));
      tasks.add(this.commands.observe(event));
      tasks.add(this.others.observe(thread, event));
    });
  }

  private async forget(key: string): Promise<void> {
    await this.wakes.read();
    await this.wakes.remove((wake) => wake.key === key);
    await this.others.deleted(key);
  }

  private recoverSoon(): void {
    if (this.wakes.all.some(isWatched)) this.needs.session.tasks.add(this.recoveries(() => this.recover()));
  }

  /** Takes over what a dead window was watching for. Nothing announces a death, so a living one is asked again. */
  private async recover(): Promise<void> {
    const { wakes } = this;
    const orphans = new Set<string>();
    this.nextRecovery?.dispose();
    for (const { id, window } of wakes.all.filter(isWatched)) {
      if (window === wakes.thisWindow) continue;
      if (!(await wakes.livesElsewhere(window))) orphans.add(id);
      else if (!this.disposed) {
        this.nextRecovery?.dispose();
        this.nextRecovery = this.needs.clock.after(RETRY_MS, () => this.recoverSoon());
      }
    }
    if (!this.disposed) await Promise.all([this.others.recover(orphans), this.commands.recover(orphans)]);
  }
}

/** A message with nothing typed is known by what it has attached. */
const titleText = ({ text, attachments }: Wake) => text || (attachments[0]?.label ?? "");
