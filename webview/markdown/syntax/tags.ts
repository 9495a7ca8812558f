import type { Token } from "marked";

export interface TagToken {
  type: "tag";
  raw: string;
  name: string;
  tokens: Token[];
}

/** In lower case and without attributes, so that `Box<B>` and `<b onclick=…>` stay text. */
const PAIRED = /^<(\/?)(b|strong|i|em|u|s|del|ins|mark|small|sub|sup|kbd|code)>/;
const BREAK = /^<br ?\/?>/i;
const MAX_OPEN_TAGS = 8;

export const startsWithHarmlessTag = (source: string): boolean => PAIRED.test(source) || BREAK.test(source);

/** Turns line breaks and matched pairs of harmless tags into tokens of their own. Any other tag is shown as text. */
export function pairTags(tokens: Token[]): Token[] {
  const result: Token[] = [];
  const open: { name: string; index: number }[] = [];
  for (const token of tokens) {
    const tag = token.type === "html" ? token.raw : "";
    const [, slash, name] = PAIRED.exec(tag) ?? [];
    const opener = slash && open.at(-1)?.name === name ? open.pop() : undefined;
    if (opener) {
      const held = result.splice(opener.index);
      const raw = held.map((each) => each.raw).join("") + tag;
      result.push({ type: "tag", raw, name: opener.name, tokens: held.slice(1) } satisfies TagToken);
    } else if (BREAK.test(tag)) result.push({ type: "br", raw: tag });
    else if (token.type !== "br" || !BREAK.test(result.at(-1)?.raw ?? "")) {
      if (name && !slash && open.length < MAX_OPEN_TAGS) open.push({ name, index: result.length });
      result.push(token);
    }
  }
  return result;
}
