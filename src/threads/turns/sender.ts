import pLimit from "p-limit";
import { errorMessage } from "../../base/errors";
import type { QueueEdit } from "../../messages/actions";
import { NoAnswer, RequestRefused } from "../../server/errors";
import type { Attachment } from "../composer/attachment";
import { type Message, Outbox } from "../composer/outbox";
import { editInPlace } from "../composer/queueEdits";
import { isUnknownThread } from "../loading/loader";
import type { Thread } from "../thread";
import { STOPPED_UNSENT } from "./control";
import { type Parcel, prepareMessage } from "./prepare";

const notStored = (error: unknown) => `This could not be stored, and so was not sent: ${errorMessage(error)}`;

/** Gets each message of a thread to Codex once and in order, or keeps it where the user can see it. */
export class Courier {
  readonly outbox: Outbox;
  /** The last turn in which a hook blocked a message. Codex reports it as completed. */
  blockedIn: string | null | undefined;
  private readonly inOrder = pLimit(1);
  /** What went with each message, until Codex echoes it. */
  private readonly inFlight = new Map<string, Parcel>();

  constructor(private readonly thread: Thread) {
    this.outbox = new Outbox(thread.store, () => thread.changed());
  }

  /** A message is about to start a turn, though it may still be waiting for the thread to load. */
  get aboutToSend(): boolean {
    return this.next() !== undefined || this.sending.some(({ id }) => !this.inFlight.has(id));
  }

  /** Everything that loads the thread or starts a turn in it goes through here, one at a time. */
  exclusively<T>(task: () => Promise<T>): Promise<T> {
    return this.inOrder(task);
  }

  /** Resolves once the message has been handed to Codex, queued or held. It never rejects. */
  async send(text: string, attachments: Attachment[], steer: boolean): Promise<void> {
    const afterTurn = this.thread.timeline.transcript.rows.findLast(({ kind }) => kind === "turn")?.turnId;
    await this.dispatch(this.outbox.add({ text, attachments, afterTurn }, steer));
  }

  /** A queued message steers the turn. A held one is tried again, and frees those held only behind it. */
  async sendNow(id: string): Promise<void> {
    const message = this.outbox.find(id);
    if (!message || message.state === "sending" || message.original) return;
    if (message.state === "held") {
      for (const later of this.outbox.messages.slice(this.outbox.messages.indexOf(message) + 1)) {
        if (later.state !== "held" || later.problem) break;
        this.outbox.requeue(later, false);
      }
    }
    this.outbox.requeue(message, message.state === "queued" && !message.doubtful);
    await this.dispatch(message);
  }

  /** Drops a message, unless it is already on its way. */
  discard(id: string): Promise<void> {
    return this.whileWaiting(id, () => this.outbox.remove(id));
  }

  edit(id: string, edit: QueueEdit): Promise<void> {
    return this.whileWaiting(id, (message) => editInPlace(this.outbox, message, edit));
  }

  /** Codex has the message: this is the only way in which one leaves the outbox by itself. */
  async delivered(id: string, turnId: string): Promise<void> {
    if (!this.outbox.find(id)) return;
    const parcel = this.inFlight.get(id);
    this.inFlight.delete(id);
    this.outbox.remove(id);
    const writes = [this.thread.context.commit(id, turnId), parcel?.commit(turnId), this.save()];
    this.thread.changed();
    await Promise.all([...writes, this.pump()]);
  }

  async turnEnded(completed: boolean): Promise<void> {
    if (!completed) this.outbox.holdQueue();
    await this.exclusively(async () => {
      if (this.thread.turns.running) return;
      for (const message of this.sending) {
        message.doubtful = true;
        if (completed && message.steer) this.outbox.requeue(message, false);
        else this.outbox.hold(message, "The turn ended before Codex took this up.");
      }
      this.thread.changed();
      await this.drain();
    });
  }

  linkLost(): void {
    for (const message of this.sending) {
      if (this.inFlight.has(message.id)) message.doubtful = true;
      this.outbox.hold(message, "Codex went away before it confirmed this.");
    }
    this.outbox.holdQueue();
  }

  /** Holds all that Codex does not have yet, so that no message starts a turn after Stop. */
  stop(): void {
    const next = this.thread.turns.running ? undefined : this.next();
    for (const message of [...this.sending, ...(next ? [next] : [])]) {
      if (!this.inFlight.has(message.id)) this.outbox.hold(message, STOPPED_UNSENT);
    }
    this.outbox.holdQueue();
  }

  /** Codex does not say which message a hook has blocked. It takes them in order, so it is the oldest. */
  blocked(turnId: string | null | undefined, reason = "A hook blocked this."): void {
    const message = this.sending.find(({ id }) => this.inFlight.has(id));
    if (!message) return;
    this.blockedIn = turnId;
    this.neverArrived(message);
    this.outbox.hold(message, reason);
  }

  /** Looks in the stored thread for every message that Codex may have. */
  async resolveDoubts(): Promise<void> {
    const sought = new Map(
      this.outbox.messages.filter(({ doubtful }) => doubtful).map((each) => [each.id, each]),
    );
    const oldest = sought.values().next().value;
    if (!oldest) return;
    const count = sought.size;
    for await (const { turnId, item } of this.thread.timeline.storedItems()) {
      if (turnId === oldest.afterTurn || !sought.size) break;
      if (item.type === "userMessage" && item.clientId && sought.delete(item.clientId)) {
        this.thread.inBackground(this.delivered(item.clientId, turnId));
      }
    }
    if (sought.size < count) await this.thread.timeline.refresh();
  }

  private async dispatch(message: Message): Promise<void> {
    const stored = this.save().catch((error: unknown) => {
      this.outbox.hold(message, notStored(error));
      this.thread.changed();
    });
    this.thread.changed();
    await Promise.all([stored, this.pump()]);
  }

  private async whileWaiting(id: string, change: (message: Message) => void): Promise<void> {
    const message = this.outbox.find(id);
    if (!message || message.state === "sending") return;
    change(message);
    this.thread.changed();
    if (this.aboutToSend) this.thread.inBackground(this.pump());
    await this.save();
  }

  private async save(): Promise<void> {
    await this.outbox.save();
    // The draft keeps its copy of a message until the outbox has one.
    void this.thread.draft.flush();
  }

  pump(): Promise<void> {
    const sentAt = performance.now();
    return this.exclusively(() => this.drain(sentAt));
  }

  private async drain(sentAt = performance.now()): Promise<void> {
    for (let message; (message = this.next());) {
      message.state = "sending";
      this.inFlight.delete(message.id);
      message.steer = this.thread.turns.running;
      this.thread.changed();
      try {
        await this.deliver(message, sentAt);
      } catch (error) {
        // A request that timed out, or whose server died, may have been acted on.
        if (error instanceof NoAnswer && this.inFlight.has(message.id)) message.doubtful = true;
        else if (!message.unsent) this.neverArrived(message);
        if (this.isSending(message)) {
          this.outbox.hold(message, errorMessage(error));
          this.thread.session.threads.ended(this.thread, "failed");
        }
      }
      this.thread.changed();
    }
  }

  private next(): Message | undefined {
    const { messages } = this.outbox;
    const { running, steerable } = this.thread.turns;
    // Until the message that starts a turn is echoed, a steer could be all that gets through.
    if (running && (!steerable || messages.some(({ state, steer }) => state === "sending" && !steer))) {
      return undefined;
    }
    const first = messages.find(({ state, steer }) => state === "queued" && (steer || !running));
    return first?.original ? undefined : first;
  }

  private async deliver(message: Message, sentAt: number): Promise<void> {
    if (message.doubtful) {
      // Loading lets Codex finish indexing what a killed process had written.
      await this.thread.load((await this.thread.readContext(message)).load);
      await this.resolveDoubts();
    }
    if (!this.isSending(message)) return;
    if (message.steer) return this.steer(message);
    try {
      await this.start(message, sentAt);
    } catch (error) {
      if (!isUnknownThread(error) || !this.thread.loader.current) throw error;
      this.thread.loader.current = undefined;
      await this.start(message, sentAt);
    }
  }

  private start(message: Message, sentAt: number): Promise<void> {
    return this.thread.runTurn(sentAt, async (signal) => {
      const parcel = await this.prepare(message, signal);
      return async () => {
        const { loaded, params } = parcel;
        this.handOver(message, parcel);
        const settings = { ...this.thread.turnSettings(loaded), ...this.thread.loader.turnOverrides() };
        return (await loaded.link.connection.request("turn/start", { ...params, ...settings })).turn.id;
      };
    });
  }

  private async steer(message: Message): Promise<void> {
    const parcel = await this.prepare(message, this.thread.turns.stopSignal);
    const { activeId: expectedTurnId, steerable } = this.thread.turns;
    this.handOver(message, parcel);
    try {
      if (steerable && expectedTurnId) {
        await parcel.loaded.link.connection.request("turn/steer", { ...parcel.params, expectedTurnId });
        return;
      }
    } catch (error) {
      if (!(error instanceof RequestRefused)) throw error;
    }
    // The turn ended first, or is a review or a compaction, which take no steer.
    this.neverArrived(message);
    if (this.isSending(message)) this.outbox.requeue(message, false);
  }

  /** Ends with the message on disk as one that Codex may have, which it is from the next moment. */
  private async prepare(message: Message, signal: AbortSignal): Promise<Parcel> {
    const parcel = await prepareMessage(this.thread, message, signal);
    this.outbox.change(message, { unsent: false });
    await this.outbox.save().catch((error: unknown) => {
      throw new Error(notStored(error));
    });
    return parcel;
  }

  /** This attempt did not reach the model, so the next is no repeat. */
  private neverArrived(message: Message): void {
    this.inFlight.delete(message.id);
    this.outbox.change(message, { unsent: !message.doubtful });
    this.thread.inBackground(this.outbox.save());
  }

  private get sending(): Message[] {
    return this.outbox.messages.filter(({ state }) => state === "sending");
  }

  /** While a message is prepared the server can die, and the user then take the message back. */
  private handOver(message: Message, parcel: Parcel): void {
    if (!this.isSending(message)) throw new Error("The message is no longer to be sent.");
    this.inFlight.set(message.id, parcel);
  }

  private isSending({ id }: Message): boolean {
    return this.outbox.find(id)?.state === "sending";
  }
}
