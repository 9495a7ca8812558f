import fc from "fast-check";
import { expect, test } from "vitest";
import { anchorAt, locateAnchor } from "../../../src/changes";
import { cases } from "../../support/fuzz";

const text = (letters) => [...letters].map((letter) => `${letter}\n`).join("");

test.for([
  ["lines added above", "abcde", [2, 4], "xyabcde", [4, 6]],
  ["lines added just above and below", "abcde", [2, 4], "abxcdye", [3, 5]],
  ["a line added inside", "abcde", [1, 4], "abxcde", [1, 5]],
  ["the line rewritten", "abcde", [2, 3], "abxyde", [2, 4]],
  ["its neighbours rewritten with it", "abcde", [2, 3], "axyze", [2, 3]],
  ["its first line removed", "abcde", [1, 4], "acde", [1, 3]],
  ["all of it removed", "abcde", [1, 3], "ade", [1, 1]],
  ["the lines moved", "abcdefg", [0, 2], "cdefgab", [5, 7]],
  ["a line that repeats", "a}b}c}", [3, 4], "x}a}b}c}", [5, 6]],
  ["a line that repeats, rewritten", "a}b}c", [1, 2], "a;b}c", [1, 2]],
  ["an emptied file", "abc", [1, 2], "", [0, 0]],
])("an anchor follows %s", ([, before, lines, after, expected]) => {
  expect(locateAnchor(anchorAt(text(before), lines), text(after))).toEqual(expected);
});

test("line endings and indentation do not move an anchor", () => {
  expect(locateAnchor(anchorAt("a\nb\nc", [1, 2]), "if\r\n  a\r\n  b\r\n  c\r\n")).toEqual([2, 3]);
});

test("edits elsewhere never change what an anchor stands for, and no edit takes it out of the text", () => {
  const edits = fc.array(fc.record({ at: fc.nat(30), remove: fc.nat(3), add: fc.nat(3) }), { maxLength: 6 });
  fc.assert(
    fc.property(fc.nat(15), fc.integer({ min: 1, max: 4 }), edits, (start, length, splices) => {
      const lines = Array.from({ length: 20 }, (_, at) => `line ${at}\n`);
      const [anchor, own] = [
        anchorAt(lines.join(""), [start, start + length]),
        lines.slice(start, start + length).join(""),
      ];
      splices.forEach(({ at, remove, add }, edit) =>
        lines.splice(at, remove, ...Array(add).fill(`new ${edit}\n`)),
      );
      const [first, end] = locateAnchor(anchor, lines.join(""));
      expect(0 <= first && first <= end && end <= lines.length).toBe(true);
      if (lines.join("").includes(own)) expect(lines.slice(first, end).join("")).toBe(own);
    }),
    cases(500),
  );
});
