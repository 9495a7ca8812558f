import type { Token } from "marked";
import type { ComponentChildren } from "preact";
import { useMemo, useState } from "preact/hooks";
import { BlockParser } from "./blocks";
import { Footnotes } from "./Footnotes";
import { node } from "./nodes";
import { useGradual } from "./useGradual";
import { useKeptSelection } from "./useKeptSelection";

const Block = ({ token }: { token: Token }) => node(token);

/** Preact skips a component's node that it has drawn before, though not an element's. So settled blocks cost nothing. */
const drawn = new WeakMap<Token, ComponentChildren>();

function block(token: Token): ComponentChildren {
  if (!drawn.has(token)) drawn.set(token, <Block token={token} />);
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
