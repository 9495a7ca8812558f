import { pathToFileURL } from "node:url";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseLink, placeLabel } from "../../src/messages/links";
import { BlockParser } from "../../webview/markdown/blocks";
import { citesFile, linkTarget } from "../../webview/markdown/linkTarget";
import { outputLinks } from "../../webview/transcript/outputLinks";
import { cases, expectToCope, mutated } from "../support/fuzz";

test.each([
  ["src/a.ts", "src/a.ts"],
  ["a.ts:12", "a.ts", 12],
  ["Makefile:12:3", "Makefile", 12, 3],
  ["/w/a b.ts#L12", "/w/a b.ts", 12],
  ["a.ts#L12C3-L14", "a.ts", 12, 3, 14],
  ["a.ts:40-62", "a.ts", 40, undefined, 62],
  ["docs/a.md#usage", "docs/a.md"],
  ["docs/a.md#使い方", "docs/a.md"],
  ["docs/a.md#caf%C3%A9", "docs/a.md"],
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

test.each([
  [String.raw`[a](C:\repo\.github\ci.yml:3)`, String.raw`C:\repo\.github\ci.yml:3`],
  [String.raw`[a](<c:\my repo\__init__.py>)`, String.raw`c:\my repo\__init__.py`],
  [String.raw`[a](C:\repo\.env "Title")`, String.raw`C:\repo\.env`],
  [String.raw`[![a](C:\a.png)](https://example.com)`, "https://example.com"],
  [String.raw`[a](src/a\_b.ts)`, "src/a_b.ts"],
])("the link %s leads to %s", (markdown, target) => {
  expect(linkTarget(new BlockParser().parse(markdown)[0].tokens[0])).toBe(target);
});

test("code that names a file is told from other code", () => {
  const files = ["a_spec.rb:12", "a.ts:3-9", "a.ts#L3", "src/a.ts", "app/(shop)/[id]/page.tsx:4"];
  expect([...files, "a.length", "and/or", "f(a.b:1)", "src/*.ts"].filter(citesFile)).toEqual(files);
});

const nameOf = (...pieces) => fc.string({ unit: fc.constantFrom(...pieces), minLength: 1, maxLength: 4 });
const pathOf = (name) => fc.array(name, { minLength: 1, maxLength: 3 }).map((names) => names.join("/"));
const anyPath = pathOf(nameOf("a", "設", "😀", " ", "#", "%", "%20", "(a)", "[", "_", "-", "1", "L", ".ts"));

const number = fc.integer({ min: 1, max: 99_999 });
/** Each way to write a position, with what it means. */
const position = fc.tuple(number, number, number).chain(([line, column, more]) => {
  const lastLine = line + more;
  return fc.constantFrom(
    ["", {}],
    [`:${line}`, { line }],
    [`#L${line}`, { line }],
    [`:${line}:${column}`, { line, column }],
    [`:${line}–${lastLine}`, { line, lastLine }],
    [placeLabel("", [line - 1, lastLine]), { line, lastLine }],
    [`#L${line}C${column}-L${lastLine}C1`, { line, column, lastLine }],
  );
});

test("a cited file and position are among a link's readings, and the first if the path is escaped", () => {
  fc.assert(
    fc.property(anyPath, position, (path, [suffix, place]) => {
      const url = pathToFileURL(`/w/${path}`, { windows: false }).href;

      expect(parseLink(url + suffix).readings[0]).toEqual({ path: `/w/${path}`, ...place });
      expect(parseLink(`w/${path}${suffix}`).readings).toContainEqual({ path: `w/${path}`, ...place });
    }),
    cases(1000),
  );
});

test("a Windows path comes through Markdown with every backslash", () => {
  const path = pathOf(nameOf("a", "設", ".git", "_", "-", "#1", "(a)")).map((each) =>
    `C:/${each}`.replaceAll("/", "\\"),
  );
  const forms = [
    (to) => `[a](${to})`,
    (to) => `[a](<${to}>)`,
    (to) => `[a](${to} "b")`,
    (to) => `[![a](D:\\b.png)](${to})`,
  ];
  fc.assert(
    fc.property(path, position, fc.constantFrom(...forms), (path, [suffix], form) => {
      // To Markdown, a bracket after a backslash is no bracket, so its partner would end the link.
      fc.pre(!path.includes("\\("));
      const [{ tokens }] = new BlockParser().parse(form(path + suffix));

      expect(linkTarget(tokens[0])).toBe(path + suffix);
    }),
    cases(300),
  );
});

test("a place in a command's output leads to that file and line, however the tool writes it", () => {
  const path = pathOf(nameOf("a", "設", "_", "-", "1", "b.c")).map((each) => `${each}.ts`);
  const forms = [
    (file, line) => `    at run (${file}:${line}:3)`,
    (file, line) => `${file}:${line}:const a = b.c;`,
    (file, line) => `${file}(${line},5): error`,
    (file, line) => `  File "${file}", line ${line}, in run`,
    (file, line) => `See ${file}:${line}.`,
  ];
  fc.assert(
    fc.property(path, number, fc.constantFrom(...forms), (path, line, form) => {
      const links = outputLinks(form(path, line), "web");

      expect(links.map(({ href }) => parseLink(href).readings[0])).toMatchObject([
        { path: `web/${path}`, line },
      ]);
    }),
    cases(500),
  );
});

const linkPieces = [
  ..."/\\:#%.-1L ",
  "%2F",
  "%5C",
  "%3A",
  "file://",
  "localhost",
  "https://",
  "command:",
  "C:",
  "a",
  "a.ts",
];

test("no link leads to a network share, or out by another way than the web or mail", () => {
  const valid = fc.constantFrom(
    "file:///C:/a.ts#L1",
    "file://localhost/a",
    "//host/a",
    "%5C%5Chost",
    "command:a",
  );
  fc.assert(
    fc.property(mutated(valid, linkPieces), (href) => {
      const { url, readings = [] } = parseLink(href) ?? {};

      if (url && URL.canParse(url)) expect(["http:", "https:", "mailto:"]).toContain(new URL(url).protocol);
      for (const { path } of readings) expect(path).not.toMatch(/^$|^[\\/]{2}/);
    }),
    cases(2000),
  );
});

test("no text stalls the search for links", () => {
  const read = (text) => [
    parseLink(text),
    citesFile(text),
    linkTarget({ raw: text, href: "" }),
    outputLinks(text, "."),
  ];
  expectToCope(read, [...linkPieces, "](", "](C:\\", ")", '"', "<"]);
});
