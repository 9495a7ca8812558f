import * as z from "zod";
import type { Store } from "../../base/store";
import { firstFormat } from "../records";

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
});
type TurnNote = z.infer<typeof noteSchema>;

/** What we know about each turn and Codex does not store. A file for each, so that a long thread opens no slower. */
export class TurnNotes {
  private readonly notes = new Map<string, TurnNote>();
  private readonly writes = new Set<Promise<unknown>>();
  readonly store: Store;

  constructor(threadStore: Store) {
    this.store = threadStore.child("turns");
  }

  get(turnId: string): TurnNote | undefined {
    return this.notes.get(turnId);
  }

  async load(turnIds: Iterable<string>): Promise<void> {
    const missing = [...new Set(turnIds)].filter((id) => !this.notes.has(id));
    const stored = await Promise.all(
      missing.map(async (id) => [id, await this.document(id).read()] as const),
    );
    for (const [id, note] of stored) this.notes.set(id, { ...note, ...this.notes.get(id) });
  }

  async add(turnId: string, addition: TurnNote): Promise<void> {
    const merge = (note: TurnNote = {}) => ({
      ...note,
      ...addition,
      synced: { ...note.synced, ...addition.synced },
    });
    this.notes.set(turnId, merge(this.notes.get(turnId)));
    const write = this.document(turnId).update(merge);
    this.writes.add(write);
    await write.finally(() => this.writes.delete(write));
  }

  async saved(): Promise<void> {
    await Promise.allSettled(this.writes);
  }

  private document(turnId: string) {
    return this.store.document(turnId, firstFormat(noteSchema));
  }
}
