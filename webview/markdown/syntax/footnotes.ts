import type { Lexer, Token } from "marked";

export interface FootnoteToken {
  type: "footnote";
  raw: string;
  label: string;
  text: string;
  tokens: Token[];
}

export interface FootnoteMarkToken {
  type: "footnoteMark";
  raw: string;
  label: string;
}

export const FOOTNOTE = /^ {0,3}\[\^([\p{L}\d_-]{1,40})\]:[ \t]*(.*(?:\n+(?: {2}|\t).*)*)/u;
const MARK = /^\[\^([\p{L}\d_-]{1,40})\](?!\()/u;

export function footnote(source: string, lexer: Lexer): FootnoteToken | undefined {
  const [raw, label = "", body = ""] = FOOTNOTE.exec(source) ?? [];
  if (!raw) return undefined;
  const text = body.replace(/^(?: {1,4}|\t)/gm, "");
  return { type: "footnote", raw, label, text, tokens: lexer.blockTokens(text, []) };
}

export function footnoteMark(source: string): FootnoteMarkToken | undefined {
  const [raw, label = ""] = MARK.exec(source) ?? [];
  return raw ? { type: "footnoteMark", raw, label } : undefined;
}
