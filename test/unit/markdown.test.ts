import fc from "fast-check";
import { expect, test } from "vitest";
import { parseSlashCommand } from "../../webview/composer/slashCommands";
import { BlockParser } from "../../webview/markdown/blocks";
import { chunks } from "../../webview/markdown/chunks";
import { MAX_INLINE_CHARS, MAX_NESTING } from "../../webview/markdown/syntax/lexer";
import { cases } from "../support/fuzz";

const pieces = [
  "\n",
  "\n\n",
  "\r\n",
  "word ",
  "- ",
  "1. ",
  "  ",
  "    ",
  "> ",
  "# ",
  "```",
  "**",
  "|a|b|\n|-|-|\n",
  "---",
  "<div>",
  "[a]",
  "[a]: /b\n",
  ...["\\(", "\\)", "\\[", "\\]", "$$", "x^2", "=\n", "~~", "加。", "|"],
  ...["[^1]", "[^1]: ", "[!NOTE]", "<details>", "<summary>", "</summary>", "</details>"],
  ...["<b>", "</b>", "<br>", "<a href=x>", "http://a.b "],
];

test("a text parsed as it streams gives the blocks that it gives whole", () => {
  const meaning = (blocks) => blocks.filter(({ type }) => type !== "space");
  fc.assert(
    fc.property(
      fc.array(fc.constantFrom(...pieces, "\n\nword\n\n"), { maxLength: 60, size: "max" }),
      (parts) => {
        const parser = new BlockParser();
        let text = "";
        for (const part of parts) parser.parse((text += part));
        expect(meaning(parser.parse(text))).toEqual(meaning(new BlockParser().parse(text)));
      },
    ),
    cases(300),
  );
});

test.each(["One", "[a]: /b"])("settled blocks are not parsed again, after %j", (first) => {
  const parser = new BlockParser();
  const text = `${first}\n\nTwo\n\nThree\n\nFour`;
  expect(parser.parse(text)[0]).toBe(parser.parse(`${text} and more`)[0]);
});

test.each([">".repeat(20_000), "- ".repeat(5000), `${"*a ".repeat(1000)}${"b* ".repeat(1000)}`])(
  "nesting is bounded, and no text is lost (%#)",
  (deep) => {
    const children = (token) => token.tokens ?? token.items ?? [];
    const depth = (token) => 1 + Math.max(0, ...children(token).map(depth));
    const leaves = (token) => (children(token).length ? children(token).map(leaves).join("") : token.raw);
    const [block] = new BlockParser().parse(`${deep}core`);
    expect(depth(block)).toBeLessThanOrEqual(2 * MAX_NESTING + 2);
    expect(leaves(block)).toContain("core");
  },
);

test("an overlong paragraph is plain text", () => {
  const text = "*[".repeat(MAX_INLINE_CHARS);
  expect(new BlockParser().parse(text)[0].tokens).toMatchObject([{ type: "text", text }]);
});

test("chunks join to the text, split no character, and stay put as it grows", () => {
  const run = fc
    .tuple(fc.constantFrom("a", "😀", "b ", "c\n", "\n\n"), fc.nat(5000))
    .map(([unit, count]) => unit.repeat(count));
  fc.assert(
    fc.property(fc.array(run, { maxLength: 5 }), run, (runs, more) => {
      const parts = chunks(runs.join(""));
      expect(parts.join("")).toBe(runs.join(""));
      expect(parts.every((part) => part.isWellFormed() && part.length <= 3000)).toBe(true);
      expect(chunks(runs.join("") + more).slice(0, parts.length - 1)).toEqual(parts.slice(0, -1));
    }),
  );
});

test("only a known command with a fitting argument is a slash command", () => {
  expect(parseSlashCommand("/remember use\npnpm")).toEqual({ command: "remember", argument: "use\npnpm" });
  expect(["/usr/bin is odd", "/nope"].map(parseSlashCommand)).toEqual([undefined, undefined]);
  expect(parseSlashCommand("/new idea").problem).toContain("/new takes no text");
});
