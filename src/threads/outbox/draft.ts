import { randomUUID } from "node:crypto";
import * as z from "zod";
import type { Store } from "../../base/store";
import { firstFormat } from "../records";
import { type Attachment, attachment } from "./attachment";

const entry = z.object({ id: z.string(), text: z.string(), attachments: z.array(attachment) });
/** Usually one entry. Windows that type in the same thread at once each keep their own. */
const format = firstFormat(z.object({ entries: z.array(entry).default([]) }));

const SAVE_DELAY_MS = 150;

export async function readDraft(store: Store) {
  const { entries } = await store.document("draft", format).read();
  return {
    ids: entries.map(({ id }) => id),
    text: entries
      .map(({ text }) => text)
      .filter(Boolean)
      .join("\n\n"),
    attachments: [
      ...new Map(entries.flatMap(({ attachments }) => attachments).map((each) => [each.id, each])).values(),
    ],
  };
}

/** What is in a thread's composer. */
export class Draft {
  text = "";
  attachments: Attachment[] = [];
  revision = 0;
  /** The panel that made the last change to the text, and so need not hear of it. */
  author: object | undefined;
  /** The stored entries that the next save takes the place of. */
  private supersedes: string[] = [];
  private timer: NodeJS.Timeout | undefined;
  private readonly document;

  constructor(
    private readonly store: Store,
    private readonly listener: { changed(): void; failed(error: unknown): void },
  ) {
    this.document = store.document("draft", format);
  }

  get empty(): boolean {
    return !this.text && !this.attachments.length;
  }

  async load(): Promise<void> {
    ({ text: this.text, attachments: this.attachments, ids: this.supersedes } = await readDraft(this.store));
  }

  setText(text: string, author?: object): void {
    [this.text, this.author] = [text, author];
    this.revision++;
    this.touch();
  }

  /** Puts a message back, keeping whatever has been typed since. */
  restore(text: string, attachments: Attachment[]): void {
    this.attachments = [...attachments, ...this.attachments];
    this.setText([text, this.text].filter(Boolean).join("\n\n"));
  }

  attach(added: Omit<Attachment, "id">): void {
    const twin = ({ kind, label, path }: Attachment) =>
      kind === added.kind && label === added.label && path === added.path;
    this.attachments = [...this.attachments.filter((each) => !twin(each)), { ...added, id: randomUUID() }];
    this.touch();
  }

  detach(id: string): void {
    this.attachments = this.attachments.filter((each) => each.id !== id);
    this.touch();
  }

  /** Empties the composer. The stored copy stays until the next save, by when the outbox has the message. */
  take(author?: object): Attachment[] {
    const { attachments } = this;
    this.attachments = [];
    this.setText("", author);
    return attachments;
  }

  async flush(): Promise<void> {
    if (this.timer) await this.save();
    else await this.document.read();
  }

  private touch(): void {
    this.timer ??= setTimeout(() => void this.save(), SAVE_DELAY_MS);
    this.listener.changed();
  }

  private async save(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    const saved = this.empty ? [] : [{ id: randomUUID(), text: this.text, attachments: this.attachments }];
    const replaced = this.supersedes;
    this.supersedes = saved.map(({ id }) => id);
    try {
      await this.document.update(({ entries }) => ({
        entries: [...entries.filter(({ id }) => !replaced.includes(id)), ...saved],
      }));
    } catch (error) {
      this.supersedes.push(...replaced);
      this.listener.failed(error);
    }
  }
}
