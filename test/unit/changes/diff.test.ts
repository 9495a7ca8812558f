import fc from "fast-check";
import { expect, test } from "vitest";
import { applyEdits } from "../../../src/changes/diff/hunks";
import { diffLines, toBytes, toRawText } from "../../../src/changes/diff/lines";
import { keepMine, markBoth, mergeText } from "../../../src/changes/diff/merge";
import { editor, linesBy, original, splice } from "../../support/edits";
import { cases } from "../../support/fuzz";

test("a merge keeps all of the user's lines, and a clean one all of the other side's", () => {
  const splices = fc.array(splice, { maxLength: 4 });
  const property = fc.property(splices, splices, (own, other) => {
    const apply = editor();
    const mine = own.reduce((text, each) => apply(text, "user", each), original);
    const theirs = other.reduce((text, each) => apply(text, "codex", each), original);
    const { merged, clean } = mergeText(original, mine, theirs, keepMine);
    expect(linesBy("user", merged)).toEqual(linesBy("user", mine));
    if (clean) expect(linesBy("codex", merged)).toEqual(linesBy("codex", theirs));
    if (own.length === 0) expect(merged).toBe(theirs);
  });
  fc.assert(property, cases(2000));
});

test("a diff leads from one text to the other", () => {
  const lines = fc.array(fc.constantFrom(..."abcdefgh"), { maxLength: 30 });
  fc.assert(
    fc.property(lines, lines, (from, to) => {
      expect(applyEdits(from, to, diffLines(from, to), () => true)).toEqual(to);
    }),
    cases(1000),
  );
});

test("any text survives being split into lines", () => {
  const bom = fc.constantFrom([], [0xef, 0xbb, 0xbf], [0xff, 0xfe], [0xfe, 0xff]);
  const body = fc.array(fc.constantFrom(0, 10, 13, 65, 0x85, 0xd8, 0xdc, 0xff));
  fc.assert(
    fc.property(bom, body, (start, rest) => {
      const bytes = Buffer.from([...start, ...rest]);
      const text = toRawText(bytes);
      fc.pre(text !== undefined);
      expect(toBytes(text)).toEqual(bytes);
    }),
    cases(1000),
  );
});

test("a final newline that a patch adds does not conflict with typing on the last line", () => {
  expect(mergeText("a\nb\nc", "a\nb\nc, typed", "A\nb\nc\n", markBoth("Codex"))).toEqual({
    merged: "A\nb\nc, typed",
    clean: true,
  });
});
