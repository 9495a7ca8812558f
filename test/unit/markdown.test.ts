import fc from "fast-check";
import { expect, test } from "vitest";
import { parseLink } from "../../src/messages/links";
import { parseSlashCommand } from "../../webview/composer/slashCommands";
import { BlockParser } from "../../webview/markdown/blocks";
import { chunks } from "../../webview/markdown/chunks";
import { citesFile, linkTarget } from "../../webview/markdown/linkTarget";
import { MAX_INLINE_CHARS, MAX_NESTING } from "../../webview/markdown/syntax/lexer";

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
    { numRuns: 300 },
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

test.each([
  ["src/a.ts", "src/a.ts"],
  ["a.ts:12", "a.ts", 12],
  ["Makefile:12:3", "Makefile", 12, 3],
  ["/w/a b.ts#L12", "/w/a b.ts", 12],
  ["a.ts#L12C3-L14", "a.ts", 12, 3, 14],
  ["a.ts:40-62", "a.ts", 40, undefined, 62],
  ["docs/a.md#usage", "docs/a.md"],
  ["file:///w/%E8%A8%AD%E8%A8%88%20a.ts#L2", "/w/設計 a.ts", 2],
  ["C:\\w\\a.ts:12", "C:\\w\\a.ts", 12],
  ["/C:/w/a.ts:12", "C:/w/a.ts", 12],
  ["file:///c%3A/w/a.ts", "c:/w/a.ts"],
  ["100%.txt", "100%.txt"],
])("%s is a file", (href, path, line = undefined, column = undefined, lastLine = undefined) => {
  expect(parseLink(href).readings[0]).toEqual({ path, line, column, lastLine });
});

test.each([
  "command:workbench.action.terminal.new",
  "JavaScript:alert(1)",
  "data:text/html,x",
  "vscode://x/y",
  "file://host/share",
  "//host/a",
  "\\\\host\\a",
  "%5C%5Chost%5Ca",
  "#top",
  "",
])("%j leads nowhere", (href) => expect(parseLink(href)).toBeUndefined());

test.each(["https://example.com/a:1", "HTTP://example.com", "mailto:a@example.com"])(
  "%s goes outside",
  (url) => {
    expect(parseLink(url)).toEqual({ kind: "external", url });
  },
);

test("only a known command with a fitting argument is a slash command", () => {
  expect(parseSlashCommand("/remember use\npnpm")).toEqual({ command: "remember", argument: "use\npnpm" });
  expect(["/usr/bin is odd", "/nope"].map(parseSlashCommand)).toEqual([undefined, undefined]);
  expect(parseSlashCommand("/new idea").problem).toContain("/new takes no text");
});

test.each([
  [String.raw`[a](C:\repo\.github\ci.yml:3)`, String.raw`C:\repo\.github\ci.yml:3`],
  [String.raw`[a](<c:\my repo\__init__.py>)`, String.raw`c:\my repo\__init__.py`],
  [String.raw`[a](src/a\_b.ts)`, "src/a_b.ts"],
])("the link %s leads to %s", (markdown, target) => {
  expect(linkTarget(new BlockParser().parse(markdown)[0].tokens[0])).toBe(target);
});

test("code that names a file is told from other code", () => {
  const files = ["a_spec.rb:12", "a.ts:3-9", "a.ts#L3", "src/a.ts", "app/(shop)/[id]/page.tsx:4"];
  expect([...files, "a.length", "and/or", "f(a.b:1)", "src/*.ts"].filter(citesFile)).toEqual(files);
});
