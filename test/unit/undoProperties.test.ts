import { existsSync, rmSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { applyEdits } from "../../src/changes/hunks";
import { diffLines, splitLines, toBytes, toRawText } from "../../src/changes/lines";
import { keepMine, mergeText } from "../../src/changes/merge";
import { changesIn } from "../support/changes";

const splice = fc.record({ at: fc.nat(12), remove: fc.nat(2), add: fc.nat(2), common: fc.boolean() });

/** Each new line is unique and names its author. Some come with a line that repeats, to mislead the diff. */
function editor() {
  let serial = 0;
  return (text, author, { at, remove, add, common }) => {
    const lines = splitLines(text);
    const added = Array.from({ length: add }, () => `${author} ${++serial}${serial % 5 ? "\n" : "\r\n"}`);
    lines.splice(at % (lines.length + 1), remove, ...added, ...(common ? ["}\n"] : []));
    return lines.join("");
  };
}
const original = "a\n}\nb\nc\n}\nd\ne\nf\n}\n";
const linesBy = (author, text) => splitLines(text).filter((line) => line.startsWith(author));

test("undo never loses a byte that the user wrote, and undo then redo changes nothing", async () => {
  const edit = fc.record({
    file: fc.constantFrom("a", "b", "dir/c"),
    splice,
    deletes: fc.nat(9).map((n) => n === 4),
  });
  const inTurn = fc.array(fc.record({ byUser: fc.boolean(), edit }), { minLength: 1, maxLength: 4 });
  const history = fc.array(fc.record({ inTurn, afterwards: fc.array(edit, { maxLength: 2 }) }), {
    minLength: 1,
    maxLength: 3,
  });
  const outcomes = new Set();

  const property = fc.asyncProperty(history, fc.nat(), async (turns, choice) => {
    const w = changesIn({ a: original, b: original });
    const apply = editor();
    const textOf = (file) => (existsSync(w.at(file)) ? w.read(file) : "");
    const edited = (author, { file, splice }) => ({ [file]: apply(textOf(file), author, splice) });
    const scopes = ["thread"];
    for (const { inTurn, afterwards } of turns) {
      const scope = await w.turn(async () => {
        for (const { byUser, edit } of inTurn) {
          if (byUser) await w.save(edited("user", edit));
          else if (edit.deletes) rmSync(w.at(edit.file), { force: true });
          else w.write(edited("codex", edit));
        }
      });
      scopes.push(scope, { from: scope.turn });
      for (const each of afterwards) w.write(edited("user", each));
    }
    const everything = () => ["a", "b", "dir/c"].map(textOf).join("");
    const [scope, before, users] = [scopes[choice % scopes.length], w.tree(), linesBy("user", everything())];

    const { status } = await w.changes.undo(scope, { confirmed: true });
    outcomes.add(status);
    if (status === "conflict") {
      expect(w.tree()).toEqual(before);
      await w.changes.undo(scope, { confirmed: true, skipConflicts: true });
    } else if (scope === "thread") expect(linesBy("codex", everything())).toEqual([]);
    expect(linesBy("user", everything())).toEqual(expect.arrayContaining(users));
    expect(await w.changes.redo(scope)).toMatchObject({ status: "done" });
    expect(w.tree()).toEqual(before);
    await w.remove();
  });
  await fc.assert(property, { numRuns: Number(process.env.RUNS ?? 40) });
  expect([...outcomes].sort()).toEqual(["conflict", "done"]);
});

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
  fc.assert(property, { numRuns: 2000 });
});

test("a diff leads from one text to the other", () => {
  const lines = fc.array(fc.constantFrom(..."abcdefgh"), { maxLength: 30 });
  fc.assert(
    fc.property(lines, lines, (from, to) => {
      expect(applyEdits(from, to, diffLines(from, to), () => true)).toEqual(to);
    }),
    { numRuns: 1000 },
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
    { numRuns: 1000 },
  );
});
