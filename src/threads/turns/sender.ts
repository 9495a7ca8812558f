import { errorMessage } from "../../base/errors";
import type { ThreadContext } from "../../context";
import { NoAnswer, RequestRefused } from "../../server/errors";
import { mayBeDelivered, type Message, type Outbox } from "../composer/outbox";
import type { Reporter } from "../events";
import { isUnknownThread } from "../loading/errors";
import type { Loader } from "../loading/loader";
import type { Lock, ThreadServices } from "../services";
import type { ThreadSettings } from "../settings";
import { isRunning, isSteerable } from "../state";
import { warningNote } from "../transcript/asides";
import type { Timeline } from "../transcript/timeline";
import type { PreparedMessage, Preparer } from "./prepare";
import type { Questions } from "./questions";
import type { Running } from "./running";
import { STOPPED_UNSENT, type TurnStarter } from "./starter";

export const notStored = (error: unknown) =>
  `This could not be stored, and so was not sent: ${errorMessage(error)}`;

const DISK_FULL =
  "The disk that holds Codex Threads' data is full. Your message goes anyway, but Undo may not cover this turn, " +
  "and unsent messages last only as long as this window. Free some space.";

interface Needs extends Pick<ThreadServices, "tasks"> {
  outbox: Outbox;
  questions: Questions;
  preparer: Preparer;
  starter: TurnStarter;
  loader: Loader;
  running: Running;
  settings: Pick<ThreadSettings, "turnParams">;
  timeline: Pick<Timeline, "storedItems" | "refresh" | "note">;
  context: Pick<ThreadContext, "commit">;
  lock: Lock;
  report: Reporter;
}

/** Takes queued messages through prepare, start and confirm: each once and in order, or else it is held. */
export class Sender {
  /** The messages that have been handed to Codex and are not confirmed yet, by id. */
  private readonly inFlight = new Map<string, PreparedMessage>();

  constructor(private readonly needs: Needs) {}

  /** A message is about to start a turn, though it may still be waiting for the lock. */
  get aboutToSend(): boolean {
    return this.next() !== undefined || this.sending.some((message) => !this.isInFlight(message));
  }

  isInFlight(message: Message): boolean {
    return this.isSending(message) && this.inFlight.has(message.id);
  }

  /** Sends all that can go now. It never rejects: a message that fails is held. */
  sendQueued(): Promise<void> {
    const askedAt = performance.now();
    return this.needs.lock(() => this.drain(askedAt));
  }

  /** Codex has echoed the message, which is the only proof that it is stored there. */
  async confirm(id: string, turnId: string): Promise<void> {
    const { outbox, context, report } = this.needs;
    const message = outbox.find(id);
    if (!message) return;
    const prepared = this.inFlight.get(id);
    this.inFlight.delete(id);
    const writes = [context.commit(id, turnId), prepared?.commit(turnId)];
    outbox.remove(id);
    const { text, trigger, goal } = message;
    report.emit({ type: "messageDelivered", messageId: id, turnId, text, trigger, goal });
    await Promise.all([...writes, outbox.save(), this.sendQueued()]);
  }

  /** Looks in the stored thread for every message that Codex may have, and confirms those that it finds. */
  async findDelivered(): Promise<void> {
    const { outbox, timeline, tasks } = this.needs;
    await outbox.refresh();
    // The search can be long, so a held message that only another window could have sent waits until it is retried.
    const messages = outbox.messages.filter(
      (each) => each.doubtful || (each.restored && each.state !== "held"),
    );
    if (!messages.length) return;
    // Codex's turn ids sort by age.
    const [oldestTurn] = messages.map(({ afterTurn = "" }) => afterTurn).sort();
    const sought = new Set(messages.map(({ id }) => id));
    for await (const { turnId, item } of timeline.storedItems()) {
      if (turnId === oldestTurn || !sought.size) break;
      if (item.type === "userMessage" && item.clientId && sought.delete(item.clientId)) {
        tasks.add(this.confirm(item.clientId, turnId));
      }
    }
    if (sought.size < messages.length) await timeline.refresh();
  }

  async turnEnded(completed: boolean): Promise<void> {
    const { outbox, running, lock } = this.needs;
    if (!completed) outbox.holdQueue({ reason: "The turn before it did not finish." });
    await lock(async () => {
      if (isRunning(running.state)) return;
      for (const message of this.sending) {
        message.doubtful = true;
        if (completed && message.steer) outbox.requeue(message, false);
        else outbox.hold(message, "The turn ended before Codex took this up.");
      }
      await this.drain(performance.now());
    });
  }

  linkLost(): void {
    const { outbox, running } = this.needs;
    for (const message of this.sending) {
      if (this.isInFlight(message)) message.doubtful = true;
      outbox.hold(
        message,
        "Codex went away before it confirmed this.",
        running.state.turn ? undefined : "cutOff",
      );
    }
    outbox.holdQueue({ reason: "Codex went away while this was waiting." });
  }

  /** Holds all that Codex does not have yet, so that no message starts a turn after Stop. */
  holdUnsent(): void {
    const { outbox, running, starter } = this.needs;
    const next = isRunning(running.state) ? undefined : this.next();
    for (const message of [...this.sending, ...(next ? [next] : [])]) {
      if (!this.isInFlight(message)) outbox.hold(message, STOPPED_UNSENT);
    }
    outbox.holdQueue({ reason: "You stopped the turn before it.", pausedToo: true });
    starter.abort();
  }

  /** Codex does not say which message a hook has blocked. It takes them in order, so it is the oldest. */
  blocked(reason = "A hook blocked this."): void {
    const message = this.sending.find((each) => this.isInFlight(each));
    if (!message) return;
    this.neverArrived(message);
    this.needs.outbox.hold(message, reason);
  }

  private next(): Message | undefined {
    const { state } = this.needs.running;
    const turnRuns = isRunning(state);
    // A steer waits until the message that starts the turn is confirmed, or it might be all that gets through.
    if (turnRuns && (!isSteerable(state) || this.sending.some(({ steer }) => !steer))) return undefined;
    const first = this.needs.outbox.inState("queued").find(({ steer }) => steer || !turnRuns);
    return first?.original ? undefined : first;
  }

  private async drain(askedAt: number): Promise<void> {
    const { outbox, running, report } = this.needs;
    for (let message; (message = this.next());) {
      this.inFlight.delete(message.id);
      outbox.markSending(message, isRunning(running.state));
      try {
        await this.send(message, askedAt);
      } catch (error) {
        // A request that timed out, or whose server died, may have been acted on.
        if (error instanceof NoAnswer && this.inFlight.has(message.id)) message.doubtful = true;
        else if (!message.unsent) this.neverArrived(message);
        if (this.isSending(message)) outbox.hold(message, errorMessage(error), "failed");
      }
      report.changed();
    }
  }

  private async send(message: Message, askedAt: number): Promise<void> {
    const { loader } = this.needs;
    if (mayBeDelivered(message)) {
      // Once loaded, no other process can write to the thread, and Codex has indexed what a killed one had written.
      await loader.ensure({ content: message });
      await this.findDelivered();
    }
    if (!this.isSending(message)) return;
    if (message.steer) return this.steer(message);
    try {
      await this.start(message, askedAt);
    } catch (error) {
      // Codex has unloaded the thread without telling us.
      if (!isUnknownThread(error) || !loader.loaded) throw error;
      loader.forget();
      await this.start(message, askedAt);
    }
  }

  private async start(message: Message, askedAt: number): Promise<void> {
    const { starter, settings, loader } = this.needs;
    const attempt = starter.begin(message.origin, askedAt);
    try {
      const prepared = await this.prepare(message, attempt.signal);
      const { connection, reply } = prepared.loaded;
      this.handOver(message, prepared);
      const params = { ...prepared.params, ...settings.turnParams(reply), ...loader.turnOverrides() };
      await attempt.request(async () => (await connection.request("turn/start", params)).turn.id);
    } finally {
      attempt.end();
    }
  }

  private async steer(message: Message): Promise<void> {
    const { starter, running, outbox } = this.needs;
    const prepared = await this.prepare(message, starter.signal);
    const expectedTurnId = isSteerable(running.state) && running.state.turn?.id;
    this.handOver(message, prepared);
    try {
      if (expectedTurnId) {
        await prepared.loaded.connection.request("turn/steer", { ...prepared.params, expectedTurnId });
        return;
      }
    } catch (error) {
      if (!(error instanceof RequestRefused)) throw error;
    }
    // The turn ended first, or is a review or a compaction, which take no steer.
    this.neverArrived(message);
    if (this.isSending(message)) outbox.requeue(message, false);
  }

  /** Ends by storing that Codex may have the message, so that it is looked for after a crash and not sent twice. */
  private async prepare(message: Message, signal: AbortSignal): Promise<PreparedMessage> {
    const { questions, preparer, outbox, timeline } = this.needs;
    preparer.requireSendable();
    if (message.origin === "user") {
      if (!message.steer) await questions.aboutSaving(signal);
      await questions.aboutLinks(message, signal);
    }
    const prepared = await preparer.forMessage(message, signal);
    const stored = await outbox.markHandedOver(message).catch((error: unknown) => {
      throw new Error(notStored(error));
    });
    if (!stored) timeline.note(warningNote(DISK_FULL));
    return prepared;
  }

  /** While a message was prepared it may have been stopped, cancelled, or held because the server died. */
  private handOver(message: Message, prepared: PreparedMessage): void {
    if (!this.isSending(message)) throw new Error("The message is no longer to be sent.");
    this.inFlight.set(message.id, prepared);
  }

  /** This attempt did not reach the model, so the next one is no repeat. */
  private neverArrived(message: Message): void {
    const { outbox, tasks } = this.needs;
    this.inFlight.delete(message.id);
    outbox.change(message, { unsent: !message.doubtful });
    tasks.add(outbox.save());
  }

  private get sending(): Message[] {
    return this.needs.outbox.inState("sending");
  }

  private isSending({ id }: Message): boolean {
    return this.needs.outbox.find(id)?.state === "sending";
  }
}
