import type { Links, Token } from "marked";
import { lex } from "./syntax/lexer";

/**
 * Parses streaming Markdown. Blocks that can no longer change are settled: they are reused, not parsed again.
 */
export class BlockParser {
  private settledText = "";
  private settled: Token[] = [];
  /** The link definitions in the settled text. */
  private settledLinks: Links = {};
  /** All the link definitions that the settled blocks were parsed with, as JSON. */
  private usedLinks = "{}";

  parse(source: string): Token[] {
    const text = source.replace(/\r\n?/g, "\n");
    if (!text.startsWith(this.settledText)) this.unsettle();

    const rest = text.slice(this.settledText.length);
    const fresh = lex(rest, this.settledLinks);
    const links = JSON.stringify(fresh.links);
    // A new link definition can change earlier blocks.
    if (links !== this.usedLinks && this.settledText) {
      this.unsettle();
      return this.parse(text);
    }
    this.usedLinks = links;
    const blocks = [...this.settled, ...fresh];

    // The last block may yet turn out to continue the one before it.
    const last = fresh.findLastIndex(({ type }) => type !== "space");
    const gap = fresh.findLastIndex(({ type }, index) => type === "space" && index < last - 2);
    const done = fresh.slice(0, gap + 1);
    const doneText = done.map(({ raw }) => raw).join("");
    if (doneText && rest.startsWith(doneText)) {
      this.settled = [...this.settled, ...done];
      this.settledText += doneText;
      if (doneText.includes("]:")) this.settledLinks = lex(doneText, this.settledLinks).links;
    }
    return blocks;
  }

  private unsettle(): void {
    [this.settledText, this.settled, this.settledLinks] = ["", [], {}];
  }
}
