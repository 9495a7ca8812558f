import fc from "fast-check";
import { expect, test } from "vitest";
import { outline } from "../../src/editor/chat/outline";
import { Viewport } from "../../src/editor/chat/viewport";
import { answerIn } from "../../src/messages/answer";

const kinds = {
  U: { kind: "user" },
  A: { kind: "agent", text: "Done", phase: "answer" },
  m: { kind: "agent", text: "So" },
  k: { kind: "agent", text: "Next", phase: "commentary" },
  Q: { kind: "agent", text: "Which?", phase: "commentary", questions: [{}] },
  t: { kind: "reasoning", text: "Hm" },
  _: { kind: "reasoning", text: "" },
  c: { kind: "command", status: "done" },
  x: { kind: "command", status: "failed" },
  D: { kind: "command", status: "declined" },
  R: { kind: "command", status: "running" },
  p: { kind: "fileChange", status: "done", files: [{ path: "/a" }] },
  n: { kind: "note", routine: true },
  C: { kind: "note", routine: true, caveat: "It lacks a file." },
  W: { kind: "note" },
  P: { kind: "plan", text: "Plan" },
  ".": { kind: "turn", status: "done", durationMs: 42_000 },
  "!": { kind: "turn", status: "stopped" },
};

/** A transcript from one letter a row. */
function sourceOf(letters, hasEarlier = false) {
  let turn = 0;
  const rows = [...letters].map((letter, index) => ({
    ...{ ...kinds[letter], letter, id: String(index) },
    turnId: String(kinds[letter].kind === "turn" ? turn++ : turn),
  }));
  return { rows, hasEarlier, annotate: (row) => row };
}

const spell = (rows) => rows.map(({ letter, open }) => letter ?? (open ? "v" : ">")).join("");
const folded = (letters, opened = []) => spell(outline(sourceOf(letters), new Map(opened)));

test.each([
  ["work and commentary fold", "UktcxpnA.", "U>A."],
  ["a running turn does not", "UcA.Uktc", "U>A.Uktc"],
  ["what needs attention stays out", "UcDWQCRcA.", "U>DWQCRA."],
  ["so does a steer", "UcUcA.", "U>UA."],
  ["without phases, what a tool call follows is commentary", "Umcmcmm.", "U>mm."],
  ["but not an answer that a steer follows", "UcmUcm.", "U>mUm."],
  ["the last word stands in for a missing answer", "Ukck.", "U>k."],
  ["a plan is an answer", "UkcP.", "U>P."],
  ["no work, no fold", "U_A.", "UA."],
  ["a turn that was stopped is open", "Ukc!", "Uvkc!"],
  ["and so is one that said nothing", "Uc.", "Uvc."],
])("%s", (_, letters, expected) => {
  expect(folded(letters)).toBe(expected);
});

test("the line counts what ran and each file once, and only when it has seen the whole turn", () => {
  const line = (hasEarlier) => outline(sourceOf("UcxDppA.", hasEarlier), new Map())[1];
  expect(line(false)).toMatchObject({ durationMs: 42_000, counts: { commands: 2, files: 1 } });
  expect(line(true).counts).toBeUndefined();
});

test("an open fold has every row in its order, and a closed one hides neither answer nor warning", () => {
  const turn = fc.string({ unit: fc.constantFrom(..."UAmkQtcxDRpnCWP") }).map((letters) => `U${letters}.`);
  fc.assert(
    fc.property(turn, (letters) => {
      expect(folded(letters, [["0", true]]).replace("v", "")).toBe(letters);
      const source = sourceOf(letters);
      const shown = outline(source, new Map([["0", false]]));
      expect(spell(shown).replace(/[^A-Z]/g, "")).toBe(letters.replace(/[^A-Z]/g, ""));
      expect(shown).toEqual(expect.arrayContaining(answerIn(source.rows)));
    }),
  );
});

test("a turn that ends under a reader stays open, unless they have gone back to the end", () => {
  for (const [returns, expected] of [
    [false, "UvkcA."],
    [true, "U>A."],
  ]) {
    const viewport = new Viewport();
    viewport.stay(sourceOf("Ukc"));
    if (returns) viewport.followEnd(sourceOf("Ukc"));
    expect(spell(viewport.read(sourceOf("UkcA.")).rows)).toBe(expected);
  }
});

test("a long turn takes four rows, and revealing a row inside it opens it", () => {
  const source = sourceOf(`UA.U${"c".repeat(200)}k${"c".repeat(200)}A.`);
  const viewport = new Viewport();
  expect(spell(viewport.read(source).rows)).toBe("UA.U>A.");
  viewport.reveal(source, source.rows[204]);
  const { rows, hasLater } = viewport.read(source);
  expect([spell(rows).indexOf("k"), rows.length, hasLater]).toEqual([40, 160, true]);
});

test("a viewport that began at a row which has folded away begins at the fold", () => {
  const viewport = new Viewport();
  const work = `UA.U${"c".repeat(100)}`;
  viewport.move(sourceOf(work), 0);
  expect(spell(viewport.read(sourceOf(`${work}A.`)).rows)).toBe(">A.");
});

test.each([
  ["scrolled up in", (viewport, source) => viewport.stay(source)],
  ["opened a row of", (viewport, source) => viewport.lookAt(source, source.rows[1])],
])("a turn that the user %s stays unfolded until they follow the next", (_, read) => {
  const viewport = new Viewport();
  const shown = (letters) => spell(viewport.read(sourceOf(letters)).rows);
  read(viewport, sourceOf("Uc"));
  expect(shown("UcA.")).toBe("UvcA.");
  viewport.followEnd(sourceOf("UcA."));
  expect([shown("UcA."), shown("UcA.Uc"), shown("UcA.UcA.")]).toEqual(["UvcA.", "U>A.Uc", "U>A.U>A."]);
});
