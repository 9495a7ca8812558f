import type { Lexer, Token } from "marked";

export interface DetailsToken {
  type: "details";
  raw: string;
  open: boolean;
  summary: Token[];
  tokens: Token[];
}

export const DETAILS =
  /^ {0,3}<details( open)?>(?:\s*<summary>((?:.|\n(?![ \t]*\n)){0,500}?)<\/summary>|(?=[ \t]*(?:\n|$)))/;
const CODE_OR_TAG = /^[ \t>]*(`{3,}|~{3,})[^]*?(?:^[ \t>]*\1|(?![^]))|`[^`\n]*`|<(\/?)details(?: open)?>/gm;

/** Where the closing tag starts and ends. Until it has come, the element holds all that follows. */
function closingTag(body: string): [start: number, end: number] {
  let depth = 1;
  for (const { index, 0: found, 2: slash } of body.matchAll(CODE_OR_TAG)) {
    if (slash !== undefined && (depth += slash ? -1 : 1) === 0) return [index, index + found.length];
  }
  return [body.length, body.length];
}

export function details(source: string, lexer: Lexer): DetailsToken | undefined {
  const [head, open, summary = ""] = DETAILS.exec(source) ?? [];
  if (!head) return undefined;
  const body = source.slice(head.length);
  const [start, end] = closingTag(body);
  return {
    type: "details",
    raw: source.slice(0, head.length + end),
    open: !!open,
    summary: lexer.inline(summary.trim() || "Details"),
    tokens: lexer.blockTokens(body.slice(0, start), []),
  };
}
