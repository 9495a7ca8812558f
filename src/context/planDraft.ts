import type { AdditionalContext, UserInput } from "../protocol/threads";
import { entriesFor, type Passage, textOf } from "./entries";
import type { Told } from "./stored";
import type { SyncChange } from "./types";

/**
 * Collects what one message tells the model. Send and the inspector both build one, so the inspector shows what is
 * sent.
 */
export class PlanDraft {
  readonly additionalContext: AdditionalContext = {};
  readonly inputs: UserInput[] = [];
  readonly changes: SyncChange[] = [];
  readonly warnings: string[] = [];
  /** Labels, by id, of the sources whose text has replacement characters from decoding. */
  readonly garbled = new Map<string, string>();
  readonly notices: string[] = [];
  /** What this message tells the model anew, by id. */
  readonly told: Record<string, Told> = {};
  /** The text that the model has or will get, by id. */
  readonly texts = new Map<string, string>();
  /** Tokens that this message adds to the thread. */
  tokens = 0;

  /** Adds a passage to `additionalContext`, and returns its text as sent. */
  add(passage: Passage): string {
    const entries = entriesFor(passage);
    Object.assign(this.additionalContext, entries);
    return textOf(entries);
  }

  /** Like `add`, for a notice such as a withdrawal, which the inspector lists apart from the files. */
  notify(passage: Passage): string {
    const text = this.add(passage);
    this.notices.push(text);
    return text;
  }
}
