import { expect, test } from "vitest";
import { userParts } from "../../webview/markdown/userParts";

const shown = (text) =>
  userParts(text)
    .map((part) => (part.kind === "text" ? part.text : `<${part.language ?? "span"}:${part.text}>`))
    .join("");

test.each([
  ["Fix `a_b` and ``x`y``", "Fix <span:a_b> and <span:x`y>"],
  ["Why?\n```ts\nlet a;\n\n  `b`\n```\nThanks", "Why?\n<ts:let a;\n\n  `b`>Thanks"],
  ["````md\n```\ninner\n```\n````", "<md:```\ninner\n```>"],
  ["~~~\r\na\r\n~~~\r\nb", "<:a>b"],
  ["```sh\ncut short…", "<sh:cut short…>"],
  ["```one line```\nmore", "<span:one line>\nmore"],
])("the code in %j is found", (text, parts) => expect(shown(text)).toBe(parts));

test.each(["# __init__ *.ts <b> &amp; \\(x\\)\n\n    - [a](b)  ", "it`s\nit`s", "```", "a\n```\n"])(
  "%j stays as typed",
  (text) => expect(userParts(text)).toEqual([{ kind: "text", text }]),
);
