import type { AdditionalContext, UserInput } from "../protocol/threads";
import { entriesFor, type Passage, textOf } from "./entries";
import type { Told } from "./stored";
import type { SyncChange } from "./types";

/** A plan in the making. Sending and the inspector share it, which is why they agree. */
export class PlanDraft {
  readonly additionalContext: AdditionalContext = {};
  readonly inputs: UserInput[] = [];
  readonly changes: SyncChange[] = [];
  readonly warnings: string[] = [];
  /** The label of each source that the model has, or will get, with replacement characters from decoding, by id. */
  readonly garbled = new Map<string, string>();
  readonly notices: string[] = [];
  /** What this message tells the model anew, by id. */
  readonly told: Record<string, Told> = {};
  /** The text that the model has or will get, by id. */
  readonly texts = new Map<string, string>();
  /** Tokens that this message adds to the thread. */
  tokens = 0;

  /** Puts a passage in the map, and returns its text as sent. */
  add(passage: Passage): string {
    const entries = entriesFor(passage);
    Object.assign(this.additionalContext, entries);
    return textOf(entries);
  }

  /** The same for a passage that is about the sources, and not one of them. */
  notify(passage: Passage): string {
    const text = this.add(passage);
    this.notices.push(text);
    return text;
  }
}
