import { existsSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { marked } from "marked";
import { expect, test } from "vitest";

const root = path.resolve(import.meta.dirname, "../..");
const manual = readdirSync(path.join(root, "docs"))
  .filter((name) => name.endsWith(".md"))
  .map((name) => `docs/${name}`);

function tokensOf(page, type) {
  const found = [];
  const tokens = marked.lexer(readFileSync(path.join(root, page), "utf8"));
  marked.walkTokens(tokens, (token) => void (token.type === type && found.push(token)));
  return found;
}

/** The anchors that GitHub gives a page's headings. */
const anchorsOf = (page) =>
  tokensOf(page, "heading").map(({ text }) =>
    text
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

const linksOf = (page) =>
  [...tokensOf(page, "link"), ...tokensOf(page, "image")]
    .map(({ href }) => href)
    .filter((href) => !URL.canParse(href));

test.each(["README.md", "CHANGELOG.md", ...manual])(
  "every link in %s leads to a file and a heading",
  (page) => {
    const broken = linksOf(page).filter((href) => {
      const [file, anchor] = href.split("#");
      const target = file ? path.join(path.dirname(page), file) : page;
      return !existsSync(path.join(root, target)) || (anchor && !anchorsOf(target).includes(anchor));
    });
    expect(broken).toEqual([]);
  },
);

test("the README links every page of the manual", () => {
  expect(linksOf("README.md")).toEqual(expect.arrayContaining(manual));
});
