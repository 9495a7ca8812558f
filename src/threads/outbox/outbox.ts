import { randomUUID } from "node:crypto";
import * as z from "zod";
import type { Store } from "../../base/store";
import type { OutboxEntry } from "../../messages/view";
import { firstFormat } from "../records";
import { attachment, chipOf } from "./attachment";

const storedMessage = z.object({
  /** Goes to Codex as the message's client id. */
  id: z.string(),
  text: z.string(),
  attachments: z.array(attachment),
  /** The last turn that had ended when it was written. If Codex has the message, it has it after this. */
  afterTurn: z.string().optional(),
});
type StoredMessage = z.infer<typeof storedMessage>;
const format = firstFormat(z.object({ messages: z.array(storedMessage).default([]) }));

export interface Message extends StoredMessage, Pick<OutboxEntry, "state" | "steer" | "problem"> {
  /** Codex may have it, so the thread is searched before it is sent again. */
  doubtful: boolean;
  /** Settles once it is on disk. */
  stored: Promise<unknown>;
}

const MAX_SHOWN_CHARS = 1500;

export const readOutbox = async (store: Store) => (await store.document("outbox", format).read()).messages;

/** The messages of one thread that Codex has not yet echoed, in the order in which they were written. */
export class Outbox {
  messages: Message[] = [];
  private readonly document;

  constructor(private readonly store: Store) {
    this.document = store.document("outbox", format);
  }

  get view(): OutboxEntry[] {
    return this.messages.map(({ id, text, attachments, state, steer, problem }) => ({
      id,
      text: text.slice(0, MAX_SHOWN_CHARS),
      chips: attachments.map(chipOf),
      state,
      steer,
      problem,
    }));
  }

  async load(): Promise<void> {
    this.messages = (await readOutbox(this.store)).map((message, index) => ({
      ...message,
      state: "held",
      steer: false,
      problem: index ? undefined : "This was not sent before the thread was closed.",
      doubtful: true,
      stored: Promise.resolve(),
    }));
  }

  find(id: string): Message | undefined {
    return this.messages.find((message) => message.id === id);
  }

  add(content: Omit<StoredMessage, "id">, steer: boolean): Message {
    const stored = { ...content, id: randomUUID() };
    const message: Message = {
      ...stored,
      state: "queued",
      steer,
      doubtful: false,
      stored: this.write(stored),
    };
    this.messages.push(message);
    return message;
  }

  requeue(message: Message, steer: boolean): void {
    const stored = message.stored.catch(() => this.write(storedMessage.parse(message)));
    Object.assign(message, { state: "queued", steer, problem: undefined, stored });
  }

  /** Holds one message, and the queue with it, so that nothing overtakes it. */
  hold(message: Message, problem: string): void {
    Object.assign(message, { state: "held", problem });
    this.holdQueue();
  }

  holdQueue(): void {
    for (const message of this.messages) if (message.state === "queued") message.state = "held";
  }

  async remove(id: string): Promise<void> {
    this.messages = this.messages.filter((message) => message.id !== id);
    await this.document.update(({ messages }) => ({
      messages: messages.filter((message) => message.id !== id),
    }));
  }

  async saved(): Promise<void> {
    await this.document.read();
  }

  private write(message: StoredMessage): Promise<unknown> {
    return this.document.update(({ messages }) => ({ messages: [...messages, message] }));
  }
}
