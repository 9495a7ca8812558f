import * as z from "zod";
import type { Format, Store, StoredDocument } from "../base/store";
import { threadOptions } from "../messages/view";

const folderSchema = z.object({
  /** The key of the side bar's thread. */
  current: z.string().optional(),
  /** The user has sent a message here, and so has let Codex trust the folder. */
  used: z.boolean().optional(),
  /** The last choices, which new threads start with. */
  model: z.string().optional(),
  effort: z.string().optional(),
  /** Keys of threads that hold something typed but have no turn, and so are unknown to Codex. */
  drafts: z.array(z.string()).default([]),
  unread: z.array(z.string()).default([]),
  dismissedNotices: z.array(z.string()).default([]),
});
export type FolderRecord = z.infer<typeof folderSchema>;

const threadSchema = z.object({
  threadId: z.string().optional(),
  /** Codex has stored the thread, which it does at its first turn. */
  started: z.boolean().optional(),
  options: threadOptions.default({}),
  otherFolders: z.array(z.string()).default([]),
  editorTools: z.boolean().optional(),
  /** Codex may be in plan mode, so each turn has to say which mode it wants. */
  usedPlanMode: z.boolean().optional(),
  window: z.object({ used: z.number(), size: z.number() }).optional(),
});
export type ThreadRecord = z.infer<typeof threadSchema>;

export const firstFormat = <T>(schema: z.ZodType<T>): Format<T> => ({
  version: 1,
  schema,
  empty: () => schema.parse({}),
});

/** A stored document that reads without waiting, and changes at once. */
export class Cached<T extends object> {
  private writing = 0;

  private constructor(
    private readonly document: StoredDocument<T>,
    public value: T,
  ) {}

  static async open<T extends object>(document: StoredDocument<T>): Promise<Cached<T>> {
    return new Cached(document, await document.read());
  }

  /** `change` is applied twice: to what we hold, and to what another window may have stored. */
  async update(change: (value: T) => Partial<T>): Promise<void> {
    const apply = (value: T) => ({ ...value, ...change(value) });
    this.value = apply(this.value);
    this.writing++;
    const stored = await this.document.update(apply).finally(() => this.writing--);
    if (!this.writing) this.value = stored;
  }

  stored(): Promise<T> {
    return this.document.read();
  }
}

/** Where a folder keeps what is ours. A thread is filed under a key, since it is older than its id. */
export class FolderStore {
  constructor(readonly root: Store) {}

  record(): Promise<Cached<FolderRecord>> {
    return Cached.open(this.root.document("folder", firstFormat(folderSchema)));
  }

  thread(key: string): Store {
    return this.root.child("threads", key);
  }

  threadRecord(key: string): Promise<Cached<ThreadRecord>> {
    return Cached.open(this.thread(key).document("thread", firstFormat(threadSchema)));
  }

  /** A thread that began elsewhere has its id for a key. */
  async keyOf(threadId: string): Promise<string> {
    return (await this.alias(threadId).read()).key ?? threadId;
  }

  async fileUnder(threadId: string, key: string): Promise<void> {
    await this.alias(threadId).update(() => ({ key }));
  }

  private alias(threadId: string) {
    return this.root.child("keys").document(threadId, firstFormat(z.object({ key: z.string().optional() })));
  }
}
