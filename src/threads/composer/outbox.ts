import { randomUUID } from "node:crypto";
import pLimit from "p-limit";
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
  /** It has never been handed to Codex. Without this, Codex may have it. */
  unsent: z.boolean().optional(),
});
type StoredMessage = z.infer<typeof storedMessage>;
const format = firstFormat(z.object({ messages: z.array(storedMessage).default([]) }));

export interface Message extends StoredMessage, Pick<OutboxEntry, "state" | "steer" | "problem"> {
  /** An earlier attempt may have reached Codex, so the thread is searched before it is sent again. */
  doubtful: boolean;
  /** What it said before the user began to edit it. Set only while they do. */
  original?: Pick<StoredMessage, "id" | "text" | "attachments">;
}

const MAX_SHOWN_CHARS = 1500;

export const readOutbox = async (store: Store) => (await store.document("outbox", format).read()).messages;

/** The messages of one thread that Codex has not yet echoed, in the order in which they were written. */
export class Outbox {
  messages: Message[] = [];
  /** The last write failed, so the file lacks something that is here. */
  unstored = false;
  /** The ids of the messages that were added, changed or removed since the last write. */
  private readonly touched = new Set<string>();
  private readonly writes = pLimit(1);
  private readonly document;

  constructor(
    private readonly store: Store,
    private readonly changed: () => void,
  ) {
    this.document = store.document("outbox", format);
  }

  get view(): OutboxEntry[] {
    return this.messages.map(({ id, text, attachments, state, steer, problem, original }) => ({
      id,
      text: original ? text : text.slice(0, MAX_SHOWN_CHARS),
      chips: attachments.map((each) => ({ id: each.id, ...chipOf(each) })),
      state,
      steer,
      problem,
      editing: !!original,
    }));
  }

  async load(): Promise<void> {
    this.messages = (await readOutbox(this.store)).map((message, index) => ({
      ...message,
      state: "held",
      steer: false,
      problem: index ? undefined : "This was not sent before the thread was closed.",
      doubtful: !message.unsent,
    }));
  }

  find(id: string): Message | undefined {
    return this.messages.find((message) => message.id === id);
  }

  /** Like every change, it is on disk only after `save`. */
  add(content: Omit<StoredMessage, "id" | "unsent">, steer: boolean): Message {
    const message: Message = {
      ...content,
      id: randomUUID(),
      unsent: true,
      state: "queued",
      steer,
      doubtful: false,
    };
    this.messages.push(message);
    this.touched.add(message.id);
    return message;
  }

  change(message: Message, change: Partial<StoredMessage>): void {
    this.touched.add(message.id).add(change.id ?? message.id);
    Object.assign(message, change);
  }

  remove(id: string): void {
    this.messages = this.messages.filter((message) => message.id !== id);
    this.touched.add(id);
  }

  requeue(message: Message, steer: boolean): void {
    Object.assign(message, { state: "queued", steer, problem: undefined });
  }

  /** Holds one message, and the queue with it, so that nothing overtakes it. */
  hold(message: Message, problem: string): void {
    Object.assign(message, { state: "held", problem });
    this.holdQueue();
  }

  holdQueue(): void {
    for (const message of this.messages) if (message.state === "queued") message.state = "held";
  }

  /** Writes all changes so far, those of a write that failed too. Another window's messages stay. */
  save(): Promise<void> {
    return this.writes(async () => {
      const touched = [...this.touched];
      if (!touched.length) return;
      this.touched.clear();
      const own = this.messages.map((message) => storedMessage.parse(message));
      const isOwn = (id: string) => touched.includes(id) || own.some((message) => message.id === id);
      try {
        await this.document.update(({ messages }) => {
          // One that another window has delivered or discarded meanwhile must not come back.
          const current = own.filter(
            ({ id }) => touched.includes(id) || messages.some((each) => each.id === id),
          );
          return { messages: [...messages.filter(({ id }) => !isOwn(id)), ...current] };
        });
        this.unstored = false;
      } catch (error) {
        for (const id of touched) this.touched.add(id);
        this.unstored = true;
        throw error;
      } finally {
        this.changed();
      }
    });
  }
}
