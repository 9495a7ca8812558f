import { expect, test } from "vitest";
import { plural, wordsOf } from "../../src/messages/words";
import { titleFrom } from "../../src/threads";
import { beside, numberOf } from "../../webview/transcript/matches";

test("a large count has its thousands set apart", () => {
  expect(plural(12345, "file")).toMatch(/^12\D345 files$/);
});

test.each([
  ["Why does `app.handle` throw?\nMore", "Why does app.handle throw?"],
  ["it`s in __init__ and **/*.ts", "it`s in __init__ and **/*.ts"],
  ["\n```ts\nlet a;\n```\nWhy?", "let a;"],
  ["```", "```"],
])("a thread that begins with %j is called %j", (message, title) => expect(titleFrom(message)).toBe(title));

test("a reply's words have no marks, link addresses or diagram source", () => {
  const reply =
    "## Hops\nSee **all** of [a.js](lib/a.js:3) and `b`.\n```mermaid\nA --> B\n```\n```js\nc()\n```\n| d |\n|---|";
  expect(wordsOf(reply).replace(/\s+/g, " ").trim()).toBe("Hops See all of a.js and b. c() | d |");
});

test("Find steps through every match of every message, around both ends", () => {
  const rows = [2, 1, 3].map((count, index) => ({ id: `row ${index}`, count }));
  const walk = (by) => {
    let match = { row: 2, back: 0 };
    return Array.from({ length: 6 }, () => {
      match = beside(rows, match, by);
      return `${numberOf(rows, match)} in ${match.row}`;
    });
  };
  expect(walk(-1)).toEqual(["5 in 2", "4 in 2", "3 in 1", "2 in 0", "1 in 0", "6 in 2"]);
  expect(walk(1)).toEqual(["1 in 0", "2 in 0", "3 in 1", "4 in 2", "5 in 2", "6 in 2"]);
});
