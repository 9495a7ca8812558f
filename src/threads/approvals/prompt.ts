import type { Answer, Choice, FieldProblems, RequestCard } from "../../messages/requests";
import type { FileUpdate } from "../../protocol/items";
import type { ServerRequestAnswer } from "../../protocol/serverRequests";

export interface Option extends Choice {
  /** Builds the answer for Codex. Throws `UnfitAnswer` if the values are invalid. */
  answer: (values: Answer["values"]) => ServerRequestAnswer;
}

/** One kind of request, turned into what the user sees and what each choice tells Codex. */
export interface Prompt extends Partial<Omit<RequestCard, "id" | "title" | "choices">> {
  title: string;
  options: Option[];
  /** The answer when the request is withdrawn or its turn is stopped. */
  dismissal: ServerRequestAnswer;
}

export interface PromptContext {
  folder: string;
  /** The changes of an earlier `fileChange` item. */
  changesOf(itemId: string): FileUpdate[];
}

export class UnfitAnswer extends Error {
  constructor(readonly problems: FieldProblems) {
    super(Object.values(problems).join(" "));
  }
}
