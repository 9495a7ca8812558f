import type { MarkedToken, Token, Tokens } from "marked";
import { type ComponentChildren, h } from "preact";
import { useMemo, useState } from "preact/hooks";
import { Icon } from "../controls/Icon";
import { BlockParser } from "./blocks";
import { chunks } from "./chunks";
import { CodeBlock } from "./CodeBlock";
import { Link } from "./Link";
import { linkTarget } from "./linkTarget";
import { useGradual } from "./useGradual";
import { useKeptSelection } from "./useKeptSelection";

const entityReader = document.createElement("textarea");

/** Using `innerHTML` is safe here, because the pattern passes it only one character reference at a time. */
function decodeEntities(text: string): string {
  return text.replace(/&#?\w{1,32};/g, (entity) => {
    entityReader.innerHTML = entity;
    return entityReader.value;
  });
}

/** `app.ts:12` and `src/app.ts`, which models often write as code and not as a link. */
const FILE_AND_LINE = /^[^\s:*?"<>|()]+\.[a-z]\w*:\d+(:\d+)?$/i;
const FILE_IN_FOLDER = /^\.?[\p{L}\d_-]+(\/[\p{L}\d_.@-]+)+\.[a-z]\w*$/u;

function text(content: string): ComponentChildren {
  const parts = chunks(decodeEntities(content));
  return parts.length > 1 ? parts.map((part) => <span class="chunk">{part}</span>) : parts;
}

function cells(tag: "th" | "td", row: Tokens.TableCell[]) {
  return (
    <tr>{row.map(({ align, tokens }) => h(tag, { class: align && `align-${align}` }, nodes(tokens)))}</tr>
  );
}

function node(token: MarkedToken): ComponentChildren {
  switch (token.type) {
    case "paragraph":
      return <p>{nodes(token.tokens)}</p>;
    case "heading":
      return h(`h${Math.min(token.depth + 1, 6)}`, {}, nodes(token.tokens));
    case "blockquote":
    case "strong":
    case "em":
    case "del":
      return h(token.type, {}, nodes(token.tokens));
    case "br":
    case "hr":
      return h(token.type, {});
    case "list":
      return h(
        token.ordered ? "ol" : "ul",
        { start: token.start || undefined, dir: "auto" },
        nodes(token.items),
      );
    case "list_item":
      return <li class={token.task ? "task" : undefined}>{nodes(token.tokens)}</li>;
    case "checkbox":
      return <Icon name={token.checked ? "pass" : "circle-large"} label={token.checked ? "Done" : "To do"} />;
    case "table":
      return (
        <div class="table" tabIndex={0}>
          <table>
            <thead>{cells("th", token.header)}</thead>
            <tbody>{token.rows.map((row) => cells("td", row))}</tbody>
          </table>
        </div>
      );
    case "code":
      return <CodeBlock code={token.text} language={token.lang?.split(/\s/)[0] ?? ""} />;
    case "codespan": {
      const code = <code>{token.text}</code>;
      return FILE_AND_LINE.test(token.text) || FILE_IN_FOLDER.test(token.text) ? (
        <Link href={token.text}>{code}</Link>
      ) : (
        code
      );
    }
    case "link":
      return <Link href={linkTarget(token)}>{nodes(token.tokens)}</Link>;
    case "image":
      // Never load an image: the model could leak data to a server through its URL.
      return <Link href={token.href}>Image: {token.text || token.href}</Link>;
    case "html":
      return token.block ? <p class="verbatim">{token.raw.trimEnd()}</p> : token.raw;
    case "text":
      return token.tokens ? nodes(token.tokens) : text(token.text);
    case "escape":
      return token.text;
    case "space":
    case "def":
      return null;
  }
}

const nodes = (tokens: Token[]) => tokens.map((token) => node(token as MarkedToken));

/** Caches each block's node. Preact skips a node that it has drawn before, so unchanged blocks cost nothing. */
const drawn = new WeakMap<Token, ComponentChildren>();

function block(token: Token): ComponentChildren {
  if (!drawn.has(token)) drawn.set(token, node(token as MarkedToken));
  return drawn.get(token);
}

export function Markdown({ text: whole, streaming = false }: { text: string; streaming?: boolean }) {
  const text = useGradual(whole, streaming);
  const [parser] = useState(() => new BlockParser());
  const blocks = useMemo(() => parser.parse(text).map(block), [parser, text]);
  useKeptSelection();
  return <div class="markdown">{blocks}</div>;
}
