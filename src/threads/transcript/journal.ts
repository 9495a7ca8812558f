import * as z from "zod";
import { item } from "../../protocol/items";

const note = z.object({ kind: z.literal("note"), icon: z.string(), text: z.string() });
const steps = z.object({
  kind: z.literal("steps"),
  text: z.string(),
  steps: z.array(z.object({ text: z.string(), status: z.string() })),
});
export type Note = z.infer<typeof note>;

const streamed = z.object({ text: z.string(), clipped: z.boolean().optional() });
export type Streamed = z.infer<typeof streamed>;

/** An entry with only an id stands for an item that Codex has stored. */
const entry = z.object({
  id: z.string(),
  /** An unfinished item, which Codex has not stored. `streamed` is the text that had arrived for it. */
  item: item.optional(),
  streamed: streamed.optional(),
  /** A row that Codex has no item for. */
  row: z.discriminatedUnion("kind", [note, steps]).optional(),
});
export type JournalEntry = z.infer<typeof entry>;

const cutOffs = ["window", "restart", "crash"] as const;
/** Why Codex stopped in mid-turn: the VS Code window closed or reloaded, or Codex was restarted, or crashed. */
export type CutOff = (typeof cutOffs)[number];

/** A turn's rows in the order in which they appeared. Codex stores them in the order in which they ended. */
export const journal = z.object({
  entries: z.array(entry),
  /** Missing if we did not see the turn end. */
  end: z.enum(["reported", ...cutOffs]).optional(),
});
export type Journal = z.infer<typeof journal>;

/** A changed entry keeps its place, and a new one goes last. */
export function extendJournal(old: Journal | undefined, change: Journal): Journal {
  const entries = new Map([...(old?.entries ?? []), ...change.entries].map((each) => [each.id, each]));
  return { entries: [...entries.values()], end: change.end ?? old?.end };
}

/** Sorts rows in the journal's order. A row that is not in the journal stays just before the next row. */
export function inJournalOrder<Row extends { id: string }>(rows: Row[], { entries }: Journal): Row[] {
  const places = new Map(entries.map(({ id }, place) => [id, place]));
  let place = entries.length;
  return rows
    .toReversed()
    .map((row) => ({ row, place: (place = places.get(row.id) ?? place) }))
    .reverse()
    .sort((a, b) => a.place - b.place)
    .map(({ row }) => row);
}
