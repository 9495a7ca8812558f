import * as z from "zod";
import { hasFile, step, version } from "../snapshots/version";

const text = z.string();
const kind = <Kind extends string, Shape extends z.ZodRawShape>(name: Kind, shape: Shape) =>
  z.object({ kind: z.literal(name), ...shape });

/** With `from` it is a move, which leaves the content as it is. */
const fileStep = step.extend({ path: text, from: text.optional() });
export type FileStep = z.infer<typeof fileStep>;

export const changesDisk = ({ from, path, before, after }: FileStep): boolean =>
  from ? from !== path : before !== after;

/** False for a step that only creates or removes a folder, which goes with its files unlisted. */
export const isListed = (step: FileStep): boolean => !!step.from || hasFile(step);

const reversal = fileStep.extend({
  kind: z.enum(["undo", "redo"]),
  change: text,
  /** The same for all that one click did. */
  batch: text,
  /** After an undo: what the change still leaves in the file, in place of its `after`. */
  left: version,
  /** It was undone at its mark, and not with its turn. */
  atMark: z.boolean().optional(),
});
export type Reversal = z.infer<typeof reversal>;

const window = kind("window", {
  id: text,
  /** A turn runs in it. */
  busy: z.boolean(),
  /** Its latest snapshot of each root. */
  trees: z.record(text, text),
  /** The tools that could be writing. If the window dies, another looks for what they did after those snapshots. */
  open: z.array(z.object({ turn: text, by: text, paths: z.array(text).optional() })),
});
export type WindowStatus = z.infer<typeof window>;

const write = kind("write", {
  /** Each change is known by this id and its position. */
  id: text,
  turn: text,
  /** The patch or command, as it is shown. */
  by: text,
  /** Why it may be someone else's work. */
  unsure: text.optional(),
  /** Where HEAD was just before. */
  head: z.object({ folder: text, commit: text }).optional(),
  changes: z.array(fileStep.extend({ lines: z.tuple([z.number(), z.number()]).nullable() })),
  /** Files that it wrote too, and whose changes other turns account for. */
  also: z.array(text).optional(),
});
export type Write = z.infer<typeof write>;

/** Written before Undo touches a file, so that after a crash the disk can tell which of it came true. */
const intent = kind("intent", {
  id: text,
  window: text,
  writes: z.array(fileStep.extend({ entries: z.array(reversal), written: write.optional() })),
});
export type Intent = z.infer<typeof intent>;

export const entry = z.discriminatedUnion("kind", [
  /** A fork repeats it under its own thread. `expired` counts the files whose changes are no longer kept. */
  kind("turn", {
    id: text,
    thread: text,
    at: z.number(),
    roots: z.array(text),
    expired: z.number().optional(),
  }),
  /** Something that Undo does not cover. */
  kind("gap", { turn: text, reason: text }),
  write,
  reversal,
  kind("keep", {
    /** Without `reviewed`, all of a change is kept. With it, the change's `before` now counts as that version. */
    changes: z.array(z.object({ id: text, reviewed: version.optional() })),
    /** It was not the user's Keep that settled them, but a commit or a branch switch. */
    committed: z.boolean().optional(),
  }),
  /** Someone else has moved a file or folder that a turn had changed. */
  kind("moved", { from: text, path: text }),
  /** With the message of this turn, the model heard how these changes stood. */
  kind("told", { turn: text, states: z.record(text, text) }),
  /** These turns were taken out of the thread's conversation. */
  kind("rewound", { thread: text, turns: z.array(text) }),
  intent,
  kind("settled", { intent: text }),
  window,
]);
export type Entry = z.infer<typeof entry>;

export const changeId = ({ id }: Pick<Write, "id">, position: number): string => `${id}.${position}`;
