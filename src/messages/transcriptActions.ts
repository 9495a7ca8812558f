import * as z from "zod";

const id = z.string();

/** An image file that a message names, or one of the images that an item of the thread has. */
const imageSource = z.union([
  z.object({ path: z.string() }),
  z.object({ itemId: id, index: z.int().nonnegative() }),
]);
export type ImageSource = z.infer<typeof imageSource>;

/** What a panel can ask for while the user reads. */
export const transcriptActions = {
  /** `here` stops following the end, and `back` loads the rows that the user was reading when they left the thread. */
  scroll: z.object({ to: z.enum(["earlier", "later", "here", "back", "end"]) }),
  fold: z.object({ turnId: id, open: z.boolean() }),
  /** The user has opened this row, or selected text in it. */
  lookAt: z.object({ id }),
  find: z.object({ query: z.string() }),
  reveal: z.object({ id }),
  openLink: z.object({ href: z.string() }),
  openWhole: z.object({ id }),
  openAgent: z.object({ id }),
  thumbnail: z.object({ image: imageSource }),
  openImage: z.object({ image: imageSource }),
  copy: z.object({ text: z.string() }),
  copyAnswer: z.object({ turnId: id }),
  fixErrors: z.object({ turnId: id }),
  insert: z.object({ text: z.string() }),
  runInTerminal: z.object({ text: z.string() }),
};

export interface Matches {
  /** Oldest first. A count comes from the text as written, so the row as drawn can have another. */
  rows: { id: string; count: number }[];
  /** There are more than these. */
  capped: boolean;
}

export interface TranscriptResults {
  find: Matches;
  /** A `data:` URL, or null for an image that is gone, too large, or not ours to read. */
  thumbnail: string | null;
}
