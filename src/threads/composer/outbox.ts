import { randomUUID } from "node:crypto";
import pLimit from "p-limit";
import { unlessDiskFull } from "../../base/diskFull";
import { Emitter } from "../../base/emitter";
import type { Store } from "../../base/store";
import type { Tasks } from "../../base/tasks";
import type { OutboxEntry } from "../../messages/view";
import type { HoldCause, Reporter } from "../events";
import { chipOf } from "./attachment";
import { type Content, content, OutboxFile, type StoredMessage } from "./outboxFile";

type Why = Pick<OutboxEntry, "problem" | "heldWithQueue">;

export interface Message extends Content, Why, Pick<OutboxEntry, "state" | "steer"> {
  /** An earlier attempt may have reached Codex. */
  doubtful: boolean;
  /** It was read from disk, so another window may have sent, edited or discarded it since. */
  restored?: boolean;
  /** What it said before the user began to edit it. Set only while they do. */
  original?: Pick<Content, "id" | "text" | "attachments">;
}

const MAX_SHOWN_CHARS = 1500;
const CLOSED_UNSENT = "This was not sent before the thread was closed.";
const BEHIND_HELD = "The message before it was held.";
/** For a message that an earlier release held without storing why. */
const INTERRUPTED = "The work that it was to follow was cut short or taken back.";

/** Such a message is looked for in the thread before it is sent. */
export const mayBeDelivered = ({ doubtful, restored }: Message): boolean => doubtful || !!restored;

export const readOutbox = (store: Store) => new OutboxFile(store).read();

const toStored = (message: Message): StoredMessage => ({
  ...content.parse(message),
  state: message.original ? undefined : message.state === "held" ? "held" : "queued",
  problem: message.problem,
  heldWithQueue: message.heldWithQueue,
});

/** The window closed while this was on its way to Codex, or was being edited. */
const wasCutOff = ({ state, unsent }: StoredMessage) => !state || (state === "queued" && !unsent);

/** Holds the first message that was cut off, and those behind it. */
function holdCutOff(stored: StoredMessage[]): StoredMessage[] {
  const first = stored.findIndex(wasCutOff);
  return stored.map((message, index) => {
    if (first < 0 || index < first || message.state === "held") return message;
    const why = index === first ? { problem: CLOSED_UNSENT } : { heldWithQueue: BEHIND_HELD };
    return { ...message, state: "held", ...why };
  });
}

const fromStored = (message: StoredMessage): Message => ({
  ...message,
  state: message.state === "queued" ? "paused" : "held",
  steer: false,
  doubtful: !message.unsent,
  restored: true,
});

/** The messages of one thread that Codex has not confirmed, in the order in which they were written. */
export class Outbox {
  messages: Message[] = [];
  /** The last write failed, so the file lacks something that is here. */
  unstored = false;
  private readonly didStore;
  readonly onStored;
  /** The ids of the messages that were added, changed or removed since the last write. */
  private readonly touched = new Set<string>();
  private readonly writes = pLimit(1);
  private readonly file;

  constructor(
    store: Store,
    private readonly report: Reporter,
    private readonly tasks: Tasks,
  ) {
    this.file = new OutboxFile(store);
    this.didStore = new Emitter(tasks);
    this.onStored = this.didStore.event;
  }

  get view(): OutboxEntry[] {
    return this.messages.map(
      ({ id, text, attachments, state, steer, trigger, problem, heldWithQueue, doubtful, original }) => ({
        id,
        text: original ? text : text.slice(0, MAX_SHOWN_CHARS),
        chips: attachments.map((each) => ({ id: each.id, ...chipOf(each) })),
        state,
        steer,
        trigger,
        problem,
        heldWithQueue: state === "held" && !problem ? (heldWithQueue ?? INTERRUPTED) : undefined,
        doubtful,
        editing: !!original,
      }),
    );
  }

  async load(): Promise<void> {
    const messages = await this.file.read();
    this.messages = holdCutOff(messages).map(fromStored);
    // The holds are stored too, or the messages would come back as queued once the cut-off one has left the outbox.
    if (messages.some(wasCutOff)) this.tasks.add(this.file.update(holdCutOff));
  }

  /** Takes over what another window has done with the restored messages since they were read. */
  refresh(): Promise<void> {
    return this.writes(async () => {
      if (!this.messages.some(({ restored }) => restored)) return;
      const onDisk = await this.file.read();
      for (const message of this.messages) {
        if (!message.restored || message.original || this.touched.has(message.id)) continue;
        const stored = onDisk.find(({ id }) => id === message.id);
        if (stored) this.adopt(message, stored);
        else this.discard(message.id);
      }
    });
  }

  find(id: string): Message | undefined {
    return this.messages.find((message) => message.id === id);
  }

  inState(...states: Message["state"][]): Message[] {
    return this.messages.filter(({ state }) => states.includes(state));
  }

  /** Like `change` and `remove`, it is on disk only after `save`. */
  add(written: Omit<Content, "id" | "unsent">, steer: boolean, id: string = randomUUID()): Message {
    const message: Message = {
      ...written,
      id,
      unsent: true,
      state: "queued",
      steer,
      doubtful: false,
    };
    this.messages.push(message);
    this.change(message, {});
    return message;
  }

  change(message: Message, change: Partial<Message>): void {
    this.touched.add(message.id).add(change.id ?? message.id);
    Object.assign(message, change);
    this.report.changed();
  }

  remove(id: string): void {
    this.messages = this.messages.filter((message) => message.id !== id);
    this.touched.add(id);
    this.report.changed();
  }

  discard(id: string): void {
    this.remove(id);
    this.report.emit({ type: "messageDiscarded", messageId: id });
  }

  /** Like the methods below, it stores the new state by itself. */
  requeue(message: Message, steer: boolean): void {
    message.steer = steer;
    this.setState(message, "queued");
  }

  markSending(message: Message, steer: boolean): void {
    message.steer = steer;
    this.setState(message, "sending");
  }

  /** Holds one message, and the queue with it, so that nothing overtakes it. */
  hold(message: Message, problem: string, cause?: HoldCause): void {
    this.setState(message, "held", { problem });
    this.report.emit({ type: "messageHeld", messageId: message.id, reason: problem, cause });
    this.holdQueue({ reason: BEHIND_HELD });
  }

  holdQueue({ reason, pausedToo }: { reason: string; pausedToo?: boolean }): void {
    for (const message of pausedToo ? this.inState("queued", "paused") : this.inState("queued")) {
      this.setState(message, "held", { heldWithQueue: reason });
      this.report.emit({ type: "messageHeld", messageId: message.id, reason });
    }
  }

  /** For a thread that is closing. Paused messages stay stored as queued, and the end of the server does not hold them. */
  pause(): void {
    for (const message of this.inState("queued", "sending")) {
      this.setState(message, "paused");
      this.report.emit({ type: "messageHeld", messageId: message.id, reason: CLOSED_UNSENT });
    }
  }

  /** Queues the paused messages again, behind `first` if that is given. */
  resume(first?: Message): void {
    const paused = this.inState("paused");
    if (first && paused[0]) {
      const others = this.messages.filter((message) => message !== first);
      this.messages = others.toSpliced(others.indexOf(paused[0]), 0, first);
    }
    for (const message of paused) this.requeue(message, false);
  }

  /** Stores that Codex may have the message. Resolves with false on a full disk, which is no reason to keep it back. */
  async markHandedOver(message: Message): Promise<boolean> {
    this.change(message, { unsent: false });
    const stored = await unlessDiskFull(this.save());
    if (!stored) await this.file.flagHandedOver(message.id);
    return stored;
  }

  /** Writes all changes so far, those of a write that failed too. */
  save(): Promise<void> {
    return this.writes(async () => {
      const touched = new Set(this.touched);
      if (!touched.size) return;
      this.touched.clear();
      const own = this.messages.map(toStored);
      try {
        await this.file.update((onDisk) => merge(onDisk, own, touched));
        this.unstored = false;
        this.didStore.fire();
      } catch (error) {
        for (const id of touched) this.touched.add(id);
        this.unstored = true;
        throw error;
      } finally {
        this.report.changed();
      }
    });
  }

  private adopt(message: Message, { text, attachments, unsent, state, problem }: StoredMessage): void {
    Object.assign(message, { text, attachments, doubtful: message.doubtful || !unsent });
    if (state !== "queued" && message.state !== "held") {
      this.hold(message, problem ?? "Another window held this back.");
    }
    this.report.changed();
  }

  private setState(message: Message, state: Message["state"], { problem, heldWithQueue }: Why = {}): void {
    const changesOnDisk = state === "held" || message.state === "held";
    Object.assign(message, { state, problem, heldWithQueue });
    this.report.changed();
    if (!changesOnDisk) return;
    this.touched.add(message.id);
    this.tasks.add(this.save());
  }
}

/** A message that this window has not touched stays as it is on disk, where another may have changed or removed it. */
function merge(onDisk: StoredMessage[], own: StoredMessage[], touched: Set<string>): StoredMessage[] {
  const foreign = onDisk.filter(({ id }) => !touched.has(id) && !own.some((message) => message.id === id));
  const current = own.flatMap((message) =>
    touched.has(message.id) ? message : onDisk.filter(({ id }) => id === message.id),
  );
  return [...foreign, ...current];
}
