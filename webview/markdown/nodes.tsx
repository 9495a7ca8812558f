import type { Token, Tokens } from "marked";
import { type ComponentChildren, h } from "preact";
import { parseLink } from "../../src/messages/links";
import { Icon } from "../controls/Icon";
import { Thumbnail } from "../controls/Thumbnail";
import { chunks } from "./chunks";
import { CodeBlock } from "./CodeBlock";
import { Diagram } from "./Diagram";
import { Footnote, FootnoteMark } from "./Footnotes";
import { Link } from "./Link";
import { citesFile, linkTarget } from "./linkTarget";
import { Maths } from "./Maths";
import { alertOf } from "./syntax/alerts";
import type { ReplyToken } from "./syntax/lexer";

const entityReader = document.createElement("textarea");

/** Using `innerHTML` is safe here, because the pattern passes it only one character reference at a time. */
function decodeEntities(text: string): string {
  return text.replace(/&(?:#\d{1,7}|#x[\da-f]{1,6}|\w{1,32});/gi, (entity) => {
    entityReader.innerHTML = entity;
    // HTML also reads the `&not` of `&notes;`, and leaves the rest.
    return /.;$/.test(entityReader.value) ? entity : entityReader.value;
  });
}

function text(content: string): ComponentChildren {
  const parts = chunks(decodeEntities(content));
  return parts.length > 1 ? parts.map((part) => <span class="chunk">{part}</span>) : parts;
}

/** A shorter cell stays on one line. */
const LONG_CELL_CHARS = 24;

function cells(tag: "th" | "td", row: Tokens.TableCell[]) {
  const cell = ({ align, text, tokens }: Tokens.TableCell) => {
    const shown = text.replace(/\]\([^()]*\)/g, "");
    const classes = [align && `align-${align}`, shown.length > LONG_CELL_CHARS && "long"];
    return h(tag, { class: classes.filter(Boolean).join(" ") || undefined }, nodes(tokens));
  };
  return <tr>{row.map(cell)}</tr>;
}

const alertIcons: Record<string, string> = {
  tip: "light-bulb",
  important: "report",
  warning: "warning",
  caution: "error",
};

function quote(token: Tokens.Blockquote) {
  const alert = alertOf(token);
  if (!alert) return <blockquote>{nodes(token.tokens)}</blockquote>;
  return (
    <blockquote data-alert={alert.kind}>
      <p class="alert-title">
        <Icon name={alertIcons[alert.kind] ?? "info"} />
        {alert.kind}
      </p>
      {nodes(alert.tokens)}
    </blockquote>
  );
}

function code({ raw, text, lang = "" }: Tokens.Code) {
  const language = /^[^\s:,{]*/.exec(lang)?.[0].toLowerCase() ?? "";
  const unfinished = !/^(`{3,}|~{3,})$/.test(raw.slice(raw.trimEnd().lastIndexOf("\n") + 1).trim());
  if (language === "mermaid" && !unfinished) return <Diagram source={text} />;
  return <CodeBlock code={text} language={language} unfinished={unfinished} />;
}

const target = (token: Tokens.Link | Tokens.Image) => decodeEntities(linkTarget(token));

function image(token: Tokens.Image, inLink: boolean) {
  const [href, label] = [target(token), token.text || token.href];
  if (inLink) return `Image: ${label}`;
  if (parseLink(href)?.kind === "file") return <Thumbnail image={{ path: href }} label={label} />;
  // Never load a remote image: the model could leak data to a server through its URL.
  return <Link href={href}>Image: {label}</Link>;
}

/** Within a link, nothing else can be clicked. */
export function node(given: Token, inLink = false): ComponentChildren {
  const token = given as ReplyToken;
  switch (token.type) {
    case "paragraph":
      return <p>{nodes(token.tokens)}</p>;
    case "heading":
      return h(`h${Math.min(token.depth + 1, 6)}`, {}, nodes(token.tokens));
    case "blockquote":
      return quote(token);
    case "strong":
    case "em":
    case "del":
      return h(token.type, {}, nodes(token.tokens, inLink));
    case "tag":
      return h(token.name, {}, nodes(token.tokens, inLink));
    case "br":
    case "hr":
      return h(token.type, {});
    case "list":
      return h(
        token.ordered ? "ol" : "ul",
        { start: token.ordered ? token.start : undefined, dir: "auto" },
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
    case "details":
      return (
        <details open={token.open || undefined}>
          <summary>
            <Icon name="chevron-right" />
            <span>{nodes(token.summary, true)}</span>
          </summary>
          {nodes(token.tokens)}
        </details>
      );
    case "footnote":
      return <Footnote label={token.label}>{nodes(token.tokens)}</Footnote>;
    case "footnoteMark":
      return inLink ? token.raw : <FootnoteMark mark={token} />;
    case "maths":
      return <Maths source={token.source} tex={token.tex} display={token.display} />;
    case "code":
      return code(token);
    case "codespan": {
      const span = <code>{token.text}</code>;
      return !inLink && citesFile(token.text) ? <Link href={token.text}>{span}</Link> : span;
    }
    case "link":
      return inLink ? (
        nodes(token.tokens, true)
      ) : (
        <Link href={target(token)}>{nodes(token.tokens, true)}</Link>
      );
    case "image":
      return image(token, inLink);
    case "html":
      return token.block ? <p class="verbatim">{token.raw.trimEnd()}</p> : token.raw;
    case "text":
      // Its `text` has had some references decoded already, and `&#38;lt;` would be decoded twice.
      return token.tokens ? nodes(token.tokens) : text(token.raw);
    case "escape":
      return token.text;
    case "space":
    case "def":
      return null;
  }
}

const nodes = (tokens: Token[], inLink = false) => tokens.map((token) => node(token, inLink));
