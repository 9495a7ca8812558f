import fc from "fast-check";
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
  ["```\r\na\r\n```\r\nb", "<:a>b"],
  ["```Error: no module x\n  at foo\n```", "<:Error: no module x\n  at foo>"],
  ["```sh\ncut short…", "<sh:cut short…>"],
  ["```one line```\nmore", "<span:one line>\nmore"],
])("the code in %j is found", (text, parts) => expect(shown(text)).toBe(parts));

test.each([
  "# __init__ *.ts <b> &amp; \\(x\\)\n\n    - [a](b)  ",
  "it`s\nit`s",
  "```",
  "a\n```\n",
  "  a / b\n  ~~~~^^\nWhy?\n~~~ Keep ~~~\n",
])("%j stays as typed", (text) => expect(userParts(text)).toEqual([{ kind: "text", text }]));

test("no word of a message is lost", () => {
  const piece = fc.constantFrom("```", "````", "`", "~~~", "\n", "\r\n", " ", "ts", "Word", "Word: ");
  const words = (text) => text.match(/Word|~/g) ?? [];
  fc.assert(
    fc.property(fc.string({ unit: piece, maxLength: 20 }), (text) => {
      expect(
        words(
          userParts(text)
            .map((part) => part.text)
            .join(" "),
        ),
      ).toEqual(words(text));
    }),
  );
});
