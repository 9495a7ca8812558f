import { type DraftView, type Insertion, withInsertions } from "../../messages/draft";
import type { Thread } from "../../threads";

type Draft = Thread["draft"];

/** What one panel is told of a thread's draft. What it typed itself is not echoed: by then the user may have typed on. */
export class DraftFeed {
  private sent: Omit<DraftView, "insertions"> | undefined;
  private count = 0;
  private seenRevision = -1;
  /** Those made before the thread was last opened again. The panel goes on counting them. */
  private earlier: Insertion[] = [];

  /** `author` is what the panel's own changes are put down to. */
  constructor(private readonly author: object) {}

  /** The panel's text is replaced by the next view. */
  reset(): void {
    [this.sent, this.earlier] = [undefined, []];
  }

  /** The same thread has been opened again, as after a move. The panel keeps its text, which may be ahead of ours. */
  carryOver(closed: Draft, opened: Draft): void {
    this.view(closed);
    this.earlier.push(...closed.insertions);
    this.seenRevision = 0;
    if (opened.revision > 0 || opened.insertions.length > 0 || opened.text === closed.text) return;
    if (closed.unstored) opened.setText(closed.text, this.author);
    // Another window has typed in it.
    else this.sent = undefined;
  }

  view(draft: Draft): DraftView {
    const insertions = [...this.earlier, ...draft.insertions];
    const news = draft.author !== this.author && draft.revision !== this.seenRevision;
    if (!this.sent || news) this.sent = { text: draft.text, revision: ++this.count, seen: insertions.length };
    this.seenRevision = draft.revision;
    return { ...this.sent, insertions: insertions.slice(this.sent.seen) };
  }

  /** What the panel has typed, in the terms of the draft that is open now. */
  received({ text, seen }: { text: string; seen: number }): { text: string; seen: number } {
    return {
      text: withInsertions(text, this.earlier.slice(seen)),
      seen: Math.max(0, seen - this.earlier.length),
    };
  }
}
