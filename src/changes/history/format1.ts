import * as z from "zod";
import type { Format, Store } from "../../base/store";
import { step } from "../snapshots/version";

// What was stored before the log. It is only read, to be migrated.

const text = z.string();

const file = z.object({
  path: text,
  steps: z.array(step),
  lines: z.tuple([z.number(), z.number()]).nullable(),
  undone: step.extend({ at: z.number() }).optional(),
  undoneInPart: z.array(step.extend({ id: text, at: z.number() })).optional(),
  /** Whether the model believes that this change, or a part of it, is undone. */
  toldUndone: z.union([z.boolean(), z.literal("inPart")]).optional(),
  /** It was undone, and then its turn was rewound. */
  dropped: z.boolean().optional(),
});
export type OldFile = z.infer<typeof file>;

const turn = z.object({
  id: text,
  at: z.number(),
  roots: z.array(text),
  heads: z.record(text, z.object({ commit: text })),
  files: z.array(file),
  /** Moves that patches made, from the new path to the old. */
  moves: z.record(text, text),
  gaps: z.array(text),
  doubts: z.array(text),
});
export type OldTurn = z.infer<typeof turn>;

const ledger = z.object({
  turns: z.array(turn).default([]),
  /** A recording that its window did not finish. */
  open: z.object({ turnId: text, trees: z.record(text, text) }).optional(),
});

const mark = step.extend({ path: text, thread: text, at: z.number(), commit: text.optional() });
export type OldMark = z.infer<typeof mark>;

const marks = z.object({
  files: z.array(mark).default([]),
  /** Hunks that were undone and that the model has not heard of. One with a `step` is in no turn's record yet. */
  rejections: z.array(z.object({ id: text, thread: text, path: text, step: step.optional() })).default([]),
});

const index = z.object({ trees: z.record(text, text).default({}), expiredUpTo: z.number().default(0) });

const read = <T>(store: Store, name: string, schema: z.ZodType<T>) =>
  store.document(name, { version: 1, schema, empty: () => schema.parse({}) } satisfies Format<T>).read();

/** `store` is the folder's. */
export async function readFormat1(store: Store) {
  const threads = [];
  for (const key of await store.child("threads").list()) {
    threads.push({ key, ...(await read(store.child("threads", key), "changes", ledger)) });
  }
  const own = store.child("changes");
  return { threads, marks: await read(own, "marks", marks), index: await read(own, "index", index) };
}
