import * as z from "zod";
import type { Field } from "./field";
import type { FileDiff } from "./rows";

export type { Field };

/** By field id. */
export type FieldProblems = Record<string, string>;

export interface Choice {
  label: string;
  /** `approve` and `decline` are what the palette and the keys answer. */
  role: "approve" | "decline" | "other";
  /** Spells out what the choice allows. */
  consequence?: string;
}

/** Something that Codex waits for the user to answer. */
export interface RequestCard {
  id: string;
  title: string;
  /** The sub-agent that asks. */
  agent?: string;
  reason?: string;
  command?: string;
  facts: string[];
  /** What a glance at the command or diff would miss. */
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
