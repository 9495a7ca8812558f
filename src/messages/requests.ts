import * as z from "zod";
import type { Field } from "./field";
import type { FileDiff } from "./rows";

export type { Field };

/** What is wrong with each answer, by field id. */
export type FieldProblems = Record<string, string>;

export interface Choice {
  label: string;
  /**
   * The Approve and Decline commands and their keys pick the choice with that role. `grant` approves later
   * requests too, and `refuse` goes further than Decline.
   */
  role: "approve" | "grant" | "decline" | "refuse";
  /** Spells out what the choice does beyond this request. */
  consequence?: string;
}

/** Something that Codex waits for the user to answer. */
export interface RequestCard {
  id: string;
  title: string;
  /** The name of the sub-agent that is asking, if it is one. */
  agent?: string;
  reason?: string;
  command?: string;
  facts: string[];
  /** Risks that the user could miss in a quick look at the command or diff. */
  warnings: string[];
  files: FileDiff[];
  url?: string;
  fields: Field[];
  choices: Choice[];
}

export const answer = z.object({
  /** An index into the card's choices. */
  choice: z.int().nonnegative(),
  values: z.record(z.string(), z.array(z.string())).default({}),
  /** Why the user declines. */
  reason: z.string().default(""),
});
export type Answer = z.infer<typeof answer>;
