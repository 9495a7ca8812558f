import { cp } from "node:fs/promises";
import * as z from "zod";
import { errorCode } from "../../base/errors";
import { firstFormat, type Store } from "../../base/store";
import { extendJournal, journal } from "./journal";

const count = z.number();
const noteSchema = z.object({
  stats: z
    .object({
      preparingMs: count,
      firstTokenMs: count.optional(),
      tokensPerSecond: count.optional(),
      inputTokens: count,
      cachedTokens: count,
      outputTokens: count,
    })
    .optional(),
  /** By the client id of the message that it went with. */
  synced: z
    .record(
      z.string(),
      z.object({
        changes: z.array(
          z.object({
            label: z.string(),
            kind: z.string(),
            change: z.string(),
            reason: z.string().optional(),
          }),
        ),
        warnings: z.array(z.string()),
      }),
    )
    .optional(),
  /** The instruction files that a review or sub-agent of this turn goes without. */
  helpersLack: z.array(z.string()).optional(),
  journal: journal.optional(),
});
type TurnNote = z.infer<typeof noteSchema>;

const merge = (note: TurnNote = {}, addition: TurnNote = {}): TurnNote => ({
  ...note,
  ...addition,
  synced: { ...note.synced, ...addition.synced },
  journal: addition.journal ? extendJournal(note.journal, addition.journal) : note.journal,
});

/** What we know about each turn and Codex does not store. A file for each, so that a long thread opens no slower. */
export class TurnNotes {
  private readonly notes = new Map<string, TurnNote>();
  /** What this window has added. Every write includes all of it, so a later write makes up for one that failed. */
  private readonly added = new Map<string, TurnNote>();
  private readonly writes = new Set<Promise<unknown>>();
  private readonly store: Store;

  constructor(threadStore: Store) {
    this.store = threadStore.child("turns");
  }

  get(turnId: string): TurnNote | undefined {
    return this.notes.get(turnId);
  }

  /** Reads them afresh: another window may have had the thread meanwhile. */
  async load(turnIds: Iterable<string>): Promise<void> {
    await Promise.all(
      [...turnIds].map(async (id) => {
        const stored = await this.document(id).read();
        this.notes.set(id, merge(stored, this.added.get(id)));
      }),
    );
  }

  async add(turnId: string, addition: TurnNote): Promise<void> {
    this.notes.set(turnId, merge(this.notes.get(turnId), addition));
    this.added.set(turnId, merge(this.added.get(turnId), addition));
    const write = this.document(turnId).update((stored) => merge(stored, this.added.get(turnId)));
    this.writes.add(write);
    await write.finally(() => this.writes.delete(write));
  }

  async saved(): Promise<void> {
    await Promise.allSettled(this.writes);
  }

  /** For a fork. Locks and half-written files are left behind. */
  async copyTo(threadStore: Store): Promise<void> {
    const filter = (file: string) => file === this.store.dir || file.endsWith(".json");
    await cp(this.store.dir, new TurnNotes(threadStore).store.dir, { recursive: true, filter }).catch(
      (error: unknown) => {
        if (errorCode(error) !== "ENOENT") throw error;
      },
    );
  }

  private document(turnId: string) {
    return this.store.document(turnId, firstFormat(noteSchema));
  }
}
