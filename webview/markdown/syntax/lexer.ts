import { Hooks, Lexer, type Links, type MarkedToken, type Token, type TokensList } from "marked";
import { details, type DetailsToken } from "./details";
import { footnote, footnoteMark, type FootnoteMarkToken, type FootnoteToken } from "./footnotes";
import { blockMaths, inlineMaths, maskMaths, type MathsToken } from "./maths";
import { pairTags, type TagToken } from "./tags";
import { ReplyTokenizer } from "./tokenizer";

export type ReplyToken =
  MarkedToken | MathsToken | DetailsToken | FootnoteToken | FootnoteMarkToken | TagToken;

/** Deeper quotes, lists and emphasis are shown as plain text. */
export const MAX_NESTING = 24;
/** A longer paragraph is shown as plain text: inline parsing is not linear on every input. */
export const MAX_INLINE_CHARS = 8000;

const plain = (raw: string): Token => ({ type: "text", raw, text: raw });

class ReplyLexer extends Lexer {
  private depth = 0;
  private inlineSource = "";

  constructor(source: string) {
    super({ gfm: true, breaks: true, tokenizer: new ReplyTokenizer() });
    this.options.hooks = Object.assign(new Hooks(), {
      emStrongMask: (masked: string) => maskMaths(this.inlineSource, masked),
    });
    this.options.extensions = {
      renderers: {},
      childTokens: {},
      block: [blockMaths, (text) => details(text, this), (text) => footnote(text, this)],
      inline: [inlineMaths, footnoteMark, (text) => this.addressInCjk(text)],
      // A run of text already ends at a backslash or a bracket, but not at a dollar sign.
      startInline: source.includes("$$") ? [(text) => text.indexOf("$$")] : undefined,
    };
  }

  override blockTokens(source: string, tokens?: Token[], clipped?: boolean): Token[];
  override blockTokens(source: string, tokens?: TokensList, clipped?: boolean): TokensList;
  override blockTokens(source: string, tokens: Token[] = [], clipped = false): Token[] {
    return this.nested(source, tokens, () => super.blockTokens(source, tokens, clipped));
  }

  override inlineTokens(source: string, tokens: Token[] = []): Token[] {
    this.inlineSource = source;
    if (source.length > MAX_INLINE_CHARS) tokens.push(plain(source));
    else this.nested(source, tokens, () => super.inlineTokens(source, tokens));
    if (source.includes("<")) tokens.push(...pairTags(tokens.splice(0)));
    return tokens;
  }

  /** No space follows an address there, so it would take in the rest of the sentence. */
  private addressInCjk(source: string): Token | undefined {
    const address = /^https?:\/\/[^\s<，。、；：！？（）「」]+(?=[，。、；：！？（）「」])/.exec(source)?.[0];
    return address && !this.state.inLink ? this.tokenizer.url(address) : undefined;
  }

  private nested(source: string, tokens: Token[], parse: () => void): Token[] {
    if (this.depth++ < MAX_NESTING) parse();
    else tokens.push(plain(source));
    this.depth--;
    return tokens;
  }
}

/** `links` are the link definitions that came before this text. */
export function lex(text: string, links: Links): TokensList {
  const lexer = new ReplyLexer(text);
  Object.assign(lexer.tokens.links, links);
  return lexer.lex(text);
}
