import type { MarkedToken, Token, Tokens } from "marked";

const MARKER = /^\[!(note|tip|important|warning|caution)\][ \t]*/i;

/** A quote that starts with a marker such as `[!NOTE]`: its kind in lower case, and the rest of it. */
export function alertOf(quote: Tokens.Blockquote): { kind: string; tokens: Token[] } | undefined {
  const [first, ...blocks] = quote.tokens as MarkedToken[];
  if (first?.type !== "paragraph") return undefined;
  const [lead, ...inline] = first.tokens;
  const [marker, kind] = (lead?.type === "text" && MARKER.exec(lead.raw)) || [];
  if (!lead || !marker || !kind) return undefined;

  const raw = lead.raw.slice(marker.length);
  const tokens = raw ? [{ ...lead, raw }, ...inline] : inline.slice(Number(inline[0]?.type === "br"));
  return { kind: kind.toLowerCase(), tokens: tokens.length ? [{ ...first, tokens }, ...blocks] : blocks };
}
