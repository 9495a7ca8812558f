import * as z from "zod";

const id = z.string();

/** What a panel can ask for while the user reads. */
export const transcriptActions = {
  scroll: z.object({ to: z.enum(["earlier", "later", "here", "end"]) }),
  find: z.object({ query: z.string() }),
  reveal: z.object({ id }),
  openLink: z.object({ href: z.string() }),
  openWhole: z.object({ id }),
  openAgent: z.object({ id }),
  copy: z.object({ text: z.string() }),
  insert: z.object({ text: z.string() }),
  runInTerminal: z.object({ text: z.string() }),
};

export interface Matches {
  rowIds: string[];
  /** There are more than these. */
  capped: boolean;
}

export interface TranscriptResults {
  find: Matches;
}
