import type { Item } from "../../protocol/items";
import { typedIn, withoutCitations } from "../../threads";

/** A row of History is narrow, so the match has to come early. */
const AROUND = { before: 24, after: 160 };

/** What the user searches for: literal text, in any case and with any white space between its words. */
export class Phrase {
  private readonly pattern: RegExp;

  constructor(readonly text: string) {
    const words = text.split(/\s+/).map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
    this.pattern = new RegExp(words.join("\\s+"), "iu");
  }

  isIn(text: string): boolean {
    return this.pattern.test(text);
  }

  /** The first match with the words around it, on one line. */
  snippet(text: string): string | undefined {
    const at = text.search(this.pattern);
    if (at < 0) return undefined;
    const start = Math.max(0, at - AROUND.before);
    const excerpt = text
      .slice(start, at + AROUND.after)
      // A cut can fall in the middle of an emoji, whose other half is dropped.
      .toWellFormed()
      .replace(/^\ufffd|\ufffd$/g, "")
      .replace(/\s+/g, " ");
    return (start ? "…" : "") + excerpt.trim();
  }

  /** Looks only at what the user typed or Codex replied, and not at what went along with a message. */
  snippetOf(item: Item): string | undefined {
    if (item.type === "userMessage") return this.snippet(typedIn(item.content));
    return item.type === "agentMessage" || item.type === "plan"
      ? this.snippet(withoutCitations(item.text))
      : undefined;
  }
}
