import { randomUUID } from "node:crypto";
import path from "node:path";
import * as z from "zod";
import { Cached } from "../base/cached";
import { unlessDiskFull } from "../base/diskFull";
import { Flags } from "../base/flags";
import { firstFormat, type Store } from "../base/store";
import { threadOptions } from "../messages/options";

/** Tells our own keys from Codex's ids, which are the keys of threads that began elsewhere. */
const OWN_KEY = "t-";
const isOwnKey = (key: string) => key.startsWith(OWN_KEY);
export const newThreadKey = () => OWN_KEY + randomUUID();

const threadSchema = z.object({
  threadId: z.string().optional(),
  /** Codex has stored the thread, which it does at its first turn. */
  started: z.boolean().optional(),
  options: threadOptions.default({}),
  otherFolders: z.array(z.string()).default([]),
  editorTools: z.boolean().optional(),
  /** It began with a lean prompt that leaves the sandbox for us to describe. Earlier ones rely on Codex's text. */
  sandboxNote: z.boolean().optional(),
  /** Codex may be in plan mode, so each turn has to say which mode it wants. */
  usedPlanMode: z.boolean().optional(),
  /** Why we paused its goal, if the user did not ask for that. */
  goalPausedFor: z.string().optional(),
  /** How full the model's context window was at the end of the last turn. */
  window: z.object({ used: z.number(), size: z.number() }).optional(),
});
export type ThreadRecord = z.infer<typeof threadSchema>;

/** Our data for the threads of one folder. Each is filed under a key of ours, since it has a draft before it has an id. */
export class ThreadStore {
  /** The keys, by thread id, that a full disk has refused. */
  private readonly unfiled = new Map<string, string>();

  constructor(readonly root: Store) {}

  thread(key: string): Store {
    return this.root.child("threads", key);
  }

  async threadRecord(key: string): Promise<Cached<ThreadRecord>> {
    const record = await Cached.open(this.threadDocument(key));
    if (!record.value.threadId && (await this.thread(key).wasDamaged("thread"))) {
      await this.recover(key, record);
    }
    if (!record.value.threadId && !isOwnKey(key)) {
      await unlessDiskFull(record.update(() => ({ threadId: key, started: true })));
    }
    if (!record.value.started) await this.adoptFlaggedId(key, record);
    return record;
  }

  /** For an id that a full disk has kept out of the thread's record. The next window finds the conversation by it. */
  flagId(threadId: string, key: string): Promise<void> {
    return this.flaggedIds(key).add(threadId);
  }

  /** A thread that began elsewhere has its id for a key. */
  async keyOf(threadId: string): Promise<string> {
    const key = this.unfiled.get(threadId) ?? (await this.alias(threadId).read()).key;
    if (key ?? !(await this.root.child("keys").wasDamaged(threadId))) return key ?? threadId;

    // The thread's own record names its id too.
    for (const candidate of await this.root.child("threads").list()) {
      if ((await this.threadDocument(candidate).read()).threadId !== threadId) continue;
      await this.fileUnder(threadId, candidate);
      return candidate;
    }
    return threadId;
  }

  /** Whether the thread has ever been opened in this folder. */
  async has(threadId: string): Promise<boolean> {
    return (await this.thread(await this.keyOf(threadId)).list()).length > 0;
  }

  async fileUnder(threadId: string, key: string): Promise<void> {
    if (await unlessDiskFull(this.alias(threadId).update(() => ({ key })))) this.unfiled.delete(threadId);
    else this.unfiled.set(threadId, key);
  }

  /** Tries again to file what a full disk has refused. */
  async flush(): Promise<void> {
    await Promise.all([...this.unfiled].map(([threadId, key]) => this.fileUnder(threadId, key)));
  }

  /** Codex's ids sort by age, and the newest is the thread's. */
  private async adoptFlaggedId(key: string, record: Cached<ThreadRecord>): Promise<void> {
    const threadId = (await this.flaggedIds(key).list()).sort().at(-1);
    if (!threadId || threadId <= (record.value.threadId ?? "")) return;
    await Promise.all([unlessDiskFull(record.update(() => ({ threadId }))), this.fileUnder(threadId, key)]);
  }

  private flaggedIds(key: string): Flags {
    return new Flags(this.thread(key), "thread");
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
