import type { Token } from "marked";
import type { ComponentChildren } from "preact";
import { useMemo, useState } from "preact/hooks";
import { BlockParser } from "./blocks";
import { Footnotes } from "./Footnotes";
import { node } from "./nodes";
import { useGradual } from "./useGradual";
import { useKeptSelection } from "./useKeptSelection";

/** Caches each block's node. Preact skips a node that it has drawn before, so unchanged blocks cost nothing. */
const drawn = new WeakMap<Token, ComponentChildren>();

function block(token: Token): ComponentChildren {
  if (!drawn.has(token)) drawn.set(token, node(token));
  return drawn.get(token);
}

export function Markdown({ text: whole, streaming = false }: { text: string; streaming?: boolean }) {
  const text = useGradual(whole, streaming);
  const [parser] = useState(() => new BlockParser());
  const tokens = useMemo(() => parser.parse(text), [parser, text]);
  useKeptSelection();
  return (
    <div class="markdown">
      <Footnotes of={tokens}>{tokens.map(block)}</Footnotes>
    </div>
  );
}
