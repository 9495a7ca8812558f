import { randomUUID } from "node:crypto";
import { errorMessage } from "../../base/errors";
import type { Tasks } from "../../base/tasks";
import type { SideCard } from "../../messages/view";
import type { Draft } from "../composer/draft";
import type { Reporter } from "../events";
import { withoutCitations } from "../transcript/itemRows";
import type { Sampler } from "./sampler";

const MAX_SHOWN_CHARS = 1500;
/** An error can be a proxy's whole page. */
const MAX_PROBLEM_CHARS = 500;

interface Needs {
  sampler: Pick<Sampler, "requireConversation" | "answer">;
  draft: Pick<Draft, "restore">;
  report: Reporter;
  tasks: Tasks;
}

/** A thread's latest side question and its answer. Neither is stored, by Codex or by us. */
export class SideQuestions {
  /** Replaced, never changed. The session carries it over when it closes the thread and opens it again. */
  card: SideCard | undefined;
  private asking: AbortController | undefined;

  constructor(private readonly needs: Needs) {}

  get answering(): boolean {
    return this.card?.state === "answering";
  }

  get view(): SideCard | null {
    if (!this.card) return null;
    const { question, answer } = this.card;
    return { ...this.card, question: question.slice(0, MAX_SHOWN_CHARS), answer: withoutCitations(answer) };
  }

  /** Takes the place of the last question. Throws if there is nothing to ask about; any later failure is on the card. */
  ask(question: string): void {
    const { sampler, tasks } = this.needs;
    if (this.answering && this.card?.question === question) return;
    sampler.requireConversation();
    this.close();
    this.asking = new AbortController();
    tasks.add(this.answer(question, this.asking.signal));
  }

  retry(): void {
    if (this.card?.state === "failed") this.ask(this.card.question);
  }

  /** Puts the question before whatever has been typed, where it can be sent as a message. */
  moveToDraft(): void {
    if (this.card) this.needs.draft.restore(this.card.question, []);
    this.close();
  }

  /** Cancels an answer that is on its way. */
  close(): void {
    this.asking?.abort();
    this.card = undefined;
    this.needs.report.changed();
  }

  private async answer(question: string, signal: AbortSignal): Promise<void> {
    const { sampler, report } = this.needs;
    let card: SideCard = { id: randomUUID(), question, answer: "", state: "answering" };
    const show = (change: Partial<SideCard>) => {
      if (signal.aborted) return;
      this.card = card = { ...card, ...change };
      report.changed();
    };
    show({});
    try {
      const answer = await sampler.answer(question, (delta) => show({ answer: card.answer + delta }), signal);
      show({ state: "answered", answer });
    } catch (error) {
      show({ state: "failed", answer: "", problem: errorMessage(error).slice(0, MAX_PROBLEM_CHARS) });
    }
  }
}
