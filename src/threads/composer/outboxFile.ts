import * as z from "zod";
import { Flags } from "../../base/flags";
import { firstFormat, type Store } from "../../base/store";
import { trigger } from "../../messages/triggers";
import { origins } from "../events";
import { attachment } from "./attachment";

export const content = z.object({
  /** Goes to Codex as the message's client id. */
  id: z.string(),
  text: z.string(),
  attachments: z.array(attachment),
  origin: z.enum(origins).catch("user"),
  trigger: trigger.optional().catch(undefined),
  goal: z.object({ tokenBudget: z.number().nullable() }).optional(),
  /** The last turn that had ended when it was written. A search for the message can stop there. */
  afterTurn: z.string().optional(),
  /** True until the message is handed to Codex. If the window is killed after that, Codex may or may not have it. */
  unsent: z.boolean().optional(),
});
export type Content = z.infer<typeof content>;

const storedMessage = content.extend({
  /** Missing while it is edited, and in what releases before the stored queue wrote. */
  state: z.enum(["queued", "held"]).optional().catch(undefined),
  problem: z.string().optional(),
  heldWithQueue: z.string().optional(),
});
export type StoredMessage = z.infer<typeof storedMessage>;
const format = firstFormat(z.object({ messages: z.array(storedMessage).default([]) }));

/** An outbox as it is on disk. */
export class OutboxFile {
  private readonly document;
  /** Messages that went to Codex while the disk was full, and that the file may still call unsent. */
  private readonly flags: Flags;
  private readonly handedOver = new Set<string>();

  constructor(store: Store) {
    this.document = store.document("outbox", format);
    this.flags = new Flags(store, "sent");
  }

  async read(): Promise<StoredMessage[]> {
    for (const id of await this.flags.list()) this.handedOver.add(id);
    return this.corrected((await this.document.read()).messages);
  }

  async update(change: (messages: StoredMessage[]) => StoredMessage[]): Promise<void> {
    const flagged = [...this.handedOver];
    await this.document.update(({ messages }) => ({ messages: change(this.corrected(messages)) }));
    for (const id of flagged) {
      this.handedOver.delete(id);
      await this.flags.remove(id);
    }
  }

  /** Records that Codex may have a message, when the file cannot be written. */
  flagHandedOver(id: string): Promise<void> {
    this.handedOver.add(id);
    return this.flags.add(id);
  }

  private corrected(messages: StoredMessage[]): StoredMessage[] {
    return messages.map((message) =>
      this.handedOver.has(message.id) ? { ...message, unsent: false } : message,
    );
  }
}
