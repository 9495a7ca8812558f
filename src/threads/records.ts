import path from "node:path";
import pLimit from "p-limit";
import * as z from "zod";
import type { Format, Store, StoredDocument } from "../base/store";
import { threadOptions } from "../messages/view";

/** Tells our own keys from Codex's ids, which are the keys of threads that began elsewhere. */
export const OWN_KEY = "t-";
export const isOwnKey = (key: string) => key.startsWith(OWN_KEY);

const folderSchema = z.object({
  /** The key of the side bar's thread. */
  current: z.string().optional(),
  /** The user has sent a message here, and so has let Codex trust the folder. */
  used: z.boolean().optional(),
  /** The user has accepted that the folder's own Codex config gives full access. */
  acceptsFullAccess: z.boolean().optional(),
  /** The last choices, which new threads start with. */
  model: z.string().optional(),
  effort: z.string().optional(),
  /** Keys of threads that hold something typed but have no turn, and so are unknown to Codex. */
  drafts: z.array(z.string()).default([]),
  unread: z.array(z.string()).default([]),
  /** Those of the unread whose turn failed or was cut off. */
  unfinished: z.array(z.string()).default([]),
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
  /** The changes that are not on disk yet. One whose write failed goes along with the next. */
  private unstored: ((value: T) => T)[] = [];
  private readonly inOrder = pLimit(1);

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
    this.unstored.push(apply);
    await this.flush();
  }

  flush(): Promise<void> {
    return this.inOrder(async () => {
      const changes = [...this.unstored];
      if (!changes.length) return;
      const stored = await this.document.update((value) =>
        changes.reduce((next, apply) => apply(next), value),
      );
      this.unstored = this.unstored.slice(changes.length);
      if (!this.unstored.length) this.value = stored;
    });
  }

  stored(): Promise<T> {
    return this.inOrder(() => this.document.read());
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

  async threadRecord(key: string): Promise<Cached<ThreadRecord>> {
    const record = await Cached.open(this.threadDocument(key));
    if (!record.value.threadId && (await this.thread(key).wasDamaged("thread"))) {
      await this.recover(key, record);
    }
    return record;
  }

  /** A thread that began elsewhere has its id for a key. */
  async keyOf(threadId: string): Promise<string> {
    const { key } = await this.alias(threadId).read();
    if (key ?? !(await this.root.child("keys").wasDamaged(threadId))) return key ?? threadId;

    // The thread's own record names its id too.
    for (const candidate of await this.root.child("threads").list()) {
      if ((await this.threadDocument(candidate).read()).threadId !== threadId) continue;
      await this.fileUnder(threadId, candidate);
      return candidate;
    }
    return threadId;
  }

  async fileUnder(threadId: string, key: string): Promise<void> {
    await this.alias(threadId).update(() => ({ key }));
  }

  /** Ties a thread whose record was damaged to its conversation again. */
  private async recover(key: string, record: Cached<ThreadRecord>): Promise<void> {
    const threadId = isOwnKey(key) ? await this.idFiledUnder(key) : key;
    if (!threadId) return;
    // Its options are lost. The default access could be more than the user had given it.
    await record.update(() => ({ threadId, options: { access: "ask" }, usedPlanMode: true }));
    this.root.report(
      "A thread's damaged record has been rebuilt, and its conversation is whole. " +
        "Its options were lost, so its access is now Ask first.",
    );
  }

  /** Codex's ids sort by age. A thread that was replaced before its first turn has had several. */
  private async idFiledUnder(key: string): Promise<string | undefined> {
    const files = (await this.root.child("keys").list()).filter((name) => name.endsWith(".json"));
    for (const threadId of files
      .map((name) => path.parse(name).name)
      .sort()
      .reverse()) {
      if ((await this.alias(threadId).read()).key === key) return threadId;
    }
    return undefined;
  }

  private threadDocument(key: string) {
    return this.thread(key).document("thread", firstFormat(threadSchema));
  }

  private alias(threadId: string) {
    return this.root.child("keys").document(threadId, firstFormat(z.object({ key: z.string().optional() })));
  }
}
