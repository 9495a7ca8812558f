import { errorMessage } from "../../base/errors";
import { Serial } from "../../base/serial";
import { NoAnswer, RequestRefused } from "../../server/errors";
import { isUnknownThread } from "../loader";
import type { Thread } from "../thread";
import type { Attachment } from "./attachment";
import { type Message, Outbox } from "./outbox";
import { type Parcel, prepareMessage } from "./parcel";

/** Gets each message of a thread to Codex once and in order, or keeps it where the user can see it. */
export class Courier {
  readonly outbox: Outbox;
  private readonly serial = new Serial();
  /** What went with each message, until Codex echoes it. */
  private readonly inFlight = new Map<string, Parcel>();

  constructor(private readonly thread: Thread) {
    this.outbox = new Outbox(thread.store);
  }

  /** Everything that loads the thread or starts a turn in it goes through here, one at a time. */
  exclusively<T>(task: () => Promise<T>): Promise<T> {
    return this.serial.run(task);
  }

  /** Resolves once the message has been handed to Codex, queued or held. It never rejects. */
  async send(text: string, attachments: Attachment[], steer: boolean): Promise<void> {
    const afterTurn = this.thread.timeline.transcript.rows.findLast(({ kind }) => kind === "turn")?.turnId;
    await this.dispatch(this.outbox.add({ text, attachments, afterTurn }, steer));
  }

  /** A queued message steers the turn. A held one is tried again, and frees those held only behind it. */
  async sendNow(id: string): Promise<void> {
    const message = this.outbox.find(id);
    if (!message || message.state === "sending") return;
    if (message.state === "held") {
      for (const later of this.outbox.messages.slice(this.outbox.messages.indexOf(message) + 1)) {
        if (later.state !== "held" || later.problem) break;
        this.outbox.requeue(later, false);
      }
    }
    this.outbox.requeue(message, message.state === "queued" && !message.doubtful);
    await this.dispatch(message);
  }

  /** Takes a message out, unless it is already on its way. */
  async withdraw(id: string, to: "draft" | "nowhere"): Promise<void> {
    const message = this.outbox.find(id);
    if (!message || message.state === "sending") return;
    message.state = "held";
    if (to === "draft") {
      this.thread.draft.restore(message.text, message.attachments);
      await this.thread.draft.flush();
    }
    await this.outbox.remove(id);
    this.thread.changed();
  }

  /** Codex has the message: this is the only way in which one leaves the outbox by itself. */
  async delivered(id: string, turnId: string): Promise<void> {
    if (!this.outbox.find(id)) return;
    const parcel = this.inFlight.get(id);
    this.inFlight.delete(id);
    const writes = [this.thread.context.commit(id, turnId), parcel?.commit(turnId), this.outbox.remove(id)];
    this.thread.changed();
    await Promise.all([...writes, this.pump()]);
  }

  async turnEnded(completed: boolean): Promise<void> {
    if (!completed) this.outbox.holdQueue();
    await this.exclusively(async () => {
      if (this.thread.turns.running) return;
      for (const message of this.outbox.messages.filter(({ state }) => state === "sending")) {
        message.doubtful = true;
        if (completed && message.steer) this.outbox.requeue(message, false);
        else this.outbox.hold(message, "The turn ended before Codex took this up.");
      }
      this.thread.changed();
      await this.drain();
    });
  }

  linkLost(): void {
    for (const message of this.outbox.messages.filter(({ state }) => state === "sending")) {
      message.doubtful = true;
      this.outbox.hold(message, "Codex went away before it confirmed this.");
    }
    this.outbox.holdQueue();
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
    message.stored.catch((error: unknown) => {
      this.outbox.hold(message, `This could not be stored, and so was not sent: ${errorMessage(error)}`);
      this.thread.changed();
    });
    this.thread.changed();
    await this.pump();
  }

  pump(): Promise<void> {
    const sentAt = performance.now();
    return this.exclusively(() => this.drain(sentAt));
  }

  private async drain(sentAt = performance.now()): Promise<void> {
    for (let message; (message = this.next());) {
      message.state = "sending";
      message.steer = this.thread.turns.running;
      this.thread.changed();
      try {
        await this.deliver(message, sentAt);
      } catch (error) {
        // A request that timed out, or whose server died, may have been acted on.
        if (error instanceof NoAnswer && this.inFlight.has(message.id)) message.doubtful = true;
        if (this.isSending(message)) {
          this.outbox.hold(message, errorMessage(error));
          this.thread.session.threads.finished(this.thread, true);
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
    return messages.find(({ state, steer }) => state === "queued" && (steer || !running));
  }

  private async deliver(message: Message, sentAt: number): Promise<void> {
    if (message.doubtful) {
      // Loading lets Codex finish indexing what a killed process had written.
      await this.thread.load((await this.thread.readContext(message)).load);
      await this.resolveDoubts();
    }
    if (!this.outbox.find(message.id)) return;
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
    return this.thread.runTurn(sentAt, async () => {
      const parcel = await prepareMessage(this.thread, message);
      return async () => {
        const { loaded, params } = parcel;
        this.handOver(message, parcel);
        const settings = { ...this.thread.turnSettings(loaded), ...this.thread.loader.turnOverrides() };
        return (await loaded.link.connection.request("turn/start", { ...params, ...settings })).turn.id;
      };
    });
  }

  private async steer(message: Message): Promise<void> {
    const parcel = await prepareMessage(this.thread, message);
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
    if (this.isSending(message)) this.outbox.requeue(message, false);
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
