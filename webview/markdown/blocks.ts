import { Lexer, type Token, Tokenizer, type TokensList } from "marked";

/** Deeper quotes, lists and emphasis are shown as plain text. */
export const MAX_NESTING = 24;
/** A longer paragraph is shown as plain text: inline parsing is not linear on every input. */
export const MAX_INLINE_CHARS = 8000;

const plain = (raw: string): Token => ({ type: "text", raw, text: raw });

class BoundedLexer extends Lexer {
  private depth = 0;

  override blockTokens(source: string, tokens?: Token[], clipped?: boolean): Token[];
  override blockTokens(source: string, tokens?: TokensList, clipped?: boolean): TokensList;
  override blockTokens(source: string, tokens: Token[] = [], clipped = false): Token[] {
    return this.nested(source, tokens, () => super.blockTokens(source, tokens, clipped));
  }

  override inlineTokens(source: string, tokens: Token[] = []): Token[] {
    if (source.length > MAX_INLINE_CHARS) tokens.push(plain(source));
    else this.nested(source, tokens, () => super.inlineTokens(source, tokens));
    return tokens;
  }

  private nested(source: string, tokens: Token[], parse: () => void): Token[] {
    if (this.depth++ < MAX_NESTING) parse();
    else tokens.push(plain(source));
    this.depth--;
    return tokens;
  }
}

/** Keeps footnotes as text. They would otherwise be parsed as link definitions, and vanish. */
class FootnotesAsText extends Tokenizer {
  override def(source: string) {
    return /^ {0,3}\[\^/.test(source) ? undefined : super.def(source);
  }
}

const lex = (text: string) => new BoundedLexer({ gfm: true, tokenizer: new FootnotesAsText() }).lex(text);

/**
 * Parses streaming Markdown. Blocks that can no longer change are settled: they are reused, not parsed again.
 */
export class BlockParser {
  private settledText = "";
  private settled: Token[] = [];

  parse(source: string): Token[] {
    const text = source.replace(/\r\n?/g, "\n");
    if (!text.startsWith(this.settledText)) [this.settledText, this.settled] = ["", []];

    const rest = text.slice(this.settledText.length);
    const fresh = lex(rest);
    // A link definition can change earlier blocks, so no more blocks are settled once there is one.
    if (Object.keys(fresh.links).length) return this.settled.length ? lex(text) : fresh;
    const blocks = [...this.settled, ...fresh];

    // The last block may yet turn out to continue the one before it.
    const last = fresh.findLastIndex(({ type }) => type !== "space");
    const gap = fresh.findLastIndex(({ type }, index) => type === "space" && index < last - 2);
    const done = fresh.slice(0, gap + 1);
    const doneText = done.map(({ raw }) => raw).join("");
    if (rest.startsWith(doneText)) {
      this.settled = [...this.settled, ...done];
      this.settledText += doneText;
    }
    return blocks;
  }
}
