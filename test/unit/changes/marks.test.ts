import { existsSync, renameSync, rmSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { changesIn, git } from "../../support/changes";
import { cases } from "../../support/fuzz";
import { hunksOf, threeHunks, undoHunk } from "../../support/marks";

const shown = (hunks) => hunks.map(({ lines, oldLines }) => `${lines.join("-")} ${oldLines.join("").trim()}`);

const statesOf = (changes, ...scopes) => scopes.map(({ turn }) => changes.summary(turn).state);

test("marks follow the user's typing, which is never marked itself, and survive a reload", async () => {
  const w = await threeHunks();
  const { marks } = w.openWindow();
  await marks.load();
  expect(shown(await hunksOf(w, w.read("f"), marks))).toEqual(["0-1 1", "2-2 3", "4-5 "]);
  expect(shown(await hunksOf(w, "mine\none\n2\n4\nfive\nsix!\n"))).toEqual(["1-2 1", "3-3 3", "4-6 5"]);
  expect(shown(await hunksOf(w, "1\n2\n4\n5\nsix\n"))).toEqual(["2-2 3", "4-5 "]);
});

test("Keep and Undo settle one hunk each, and the rest of the turn can still be undone", async () => {
  const w = await threeHunks();
  await w.marks.keep(w.marks.files, (await hunksOf(w))[0]);
  w.write({ f: "mine\none\n2\n4\n5\nsix\n" });
  await w.marks.undo(w.marks.files, (await hunksOf(w))[0]);
  expect(w.read("f")).toBe("mine\none\n2\n3\n4\n5\nsix\n");
  expect(shown(await hunksOf(w))).toEqual(["6-7 "]);

  expect([await w.hear(), await w.hear()]).toEqual([
    'The user undid some of your changes in: "f".',
    undefined,
  ]);
  await w.changes.undo(w.scope);
  expect([w.read("f"), w.marks.files]).toEqual(["mine\n1\n2\n3\n4\n5\n", []]);
  await w.changes.redo(w.scope);
  expect(shown(await hunksOf(w)), "the kept hunk stays kept").toEqual(["6-7 "]);
});

test("a hunk that the user has typed in is not overwritten", async () => {
  const w = await threeHunks();
  w.write({ f: "one, mine\n2\n4\n5\nsix\n" });
  expect(await w.marks.undo(w.marks.files, (await hunksOf(w))[0])).toMatchObject({ status: "conflict" });
  expect(w.read("f")).toContain("one, mine");
});

test("marks add up over turns, without the user's edits in between", async () => {
  const w = changesIn({ f: "1\n2\n3\n4\n5\n", gone: "x\n" });
  await w.turn({ f: "a\n2\n3\n4\n5\n" });
  w.write({ f: "a\n2\nmine\n4\n5\n" });
  await w.turn(() => {
    w.write({ f: "a\n2\nmine\n4\nb\n", added: "x\n" });
    rmSync(w.at("gone"));
  });
  await w.marks.undo(w.marks.files);
  expect([w.read("f"), w.read("gone"), existsSync(w.at("added"))]).toEqual([
    "1\n2\nmine\n4\n5\n",
    "x\n",
    false,
  ]);
  expect(w.marks.files).toEqual([]);
});

test("a commit clears the marks", async () => {
  const w = changesIn({ f: "1\n" });
  git(w.folder, "init", "add .", "commit -m one");
  await w.turn({ f: "2\n" });
  git(w.folder, "add .", "pack-refs --all");
  await w.marks.load();
  expect(w.marks.files).toHaveLength(1);
  git(w.folder, "commit -m two");
  await w.marks.load();
  expect(w.marks.files).toEqual([]);
});

test.for([
  ["a command", "1\n2\n", []],
  ["a patch that edits it too", "1\ntwo\n", ["1-2 2"]],
])("a file that %s moved is one mark, and goes back under its old name", async ([by, text, hunks]) => {
  const w = changesIn({ old: "1\n2\n" });
  const before = w.tree();
  const move = () => {
    rmSync(w.at("old"));
    w.write({ f: text });
  };
  await w.begin();
  const end = await (by === "a command" ? w.startCommand() : w.startPatch(["old"], { old: "f" }));
  move();
  await end();
  const scope = await w.end();
  const after = w.tree();

  for (const undo of [() => w.marks.undo(w.marks.files), () => w.changes.undo(scope)]) {
    expect(w.marks.files).toMatchObject([{ path: w.at("f"), movedFrom: w.at("old") }]);
    expect(shown(await hunksOf(w))).toEqual(hunks);
    await undo();
    await w.changes.settled();
    expect([w.tree(), w.marks.files]).toEqual([before, []]);
    await w.changes.redo(scope);
    expect(w.tree()).toEqual(after);
  }
  await w.marks.keep(w.marks.files);
  expect(w.marks.files).toEqual([]);
});

test("turns that Undo in the editor took back in full count as undone, and can be redone", async () => {
  const w = changesIn({ f: "1\n2\n3\n4\n" });
  const kept = await w.turn({ f: "kept\n2\n3\n4\n" });
  await w.marks.keep(w.marks.files);
  const later = [await w.turn({ f: "kept\na\n3\n4\n" }), await w.turn({ f: "kept\nb\n3\n4\n" })];
  w.write({ f: "kept\nb\n3\nmine\n" });
  await w.marks.undo(w.marks.files);
  await w.changes.settled();
  const states = statesOf((await w.reloaded()).changes, kept, ...later);
  expect([w.read("f"), ...states]).toEqual(["kept\n2\n3\nmine\n", "applied", "undone", "undone"]);
  await w.changes.redo("thread");
  expect(w.read("f")).toBe("kept\nb\n3\nmine\n");
});

test("Redo brings back single changes that were undone in the editor, each with its own turn", async () => {
  const w = changesIn({ f: "1\n2\n3\n4\n5\n6\n7\n" });
  const first = await w.turn({ f: "a\n2\nb\n4\nc\n6\n7\n" });
  const second = await w.turn({ f: "a\n2\nb\n4\nc\n6\nd\n" });
  const states = () => statesOf(w.changes, first, second);
  await undoHunk(w);
  await undoHunk(w);
  expect([w.read("f"), ...states()]).toEqual(["1\n2\n3\n4\nc\n6\nd\n", "partlyUndone", "applied"]);

  await w.changes.redo(first);
  expect([w.read("f"), ...states()]).toEqual(["a\n2\nb\n4\nc\n6\nd\n", "applied", "applied"]);
  expect(await hunksOf(w)).toHaveLength(4);
  expect(statesOf((await w.reloaded()).changes, first)).toEqual(["applied"]);
});

test("an undone change is booked on the thread that made it, not on the last to write the file", async () => {
  const w = changesIn({ f: "1\n2\n3\n" });
  const other = w.openThread("other");
  const mine = await w.turn({ f: "a\n2\n3\n" });
  const theirs = await other.turn({ f: "a\n2\nb\n" });
  await undoHunk(w);
  await other.changes.settled();
  expect([...statesOf(w.changes, mine), ...statesOf(other.changes, theirs)]).toEqual(["undone", "applied"]);
  expect((await w.changes.noteForModel()).text).toContain('undid what your latest turn changed in: "f"');
  await w.changes.redo(mine);
  expect(w.read("f")).toBe("a\n2\nb\n");
});

test("a change undone in mid-turn can be redone, though the turn went on in that file", async () => {
  const w = changesIn({ f: "1\n2\n3\n4\n5\n" });
  await w.begin();
  await w.command(() => w.write({ f: "a\n2\nb\n4\n5\n" }));
  await undoHunk(w);
  await w.command(() => w.write({ f: "1\n2\nb\n4\nc\n" }));
  await w.changes.redo(await w.end());
  expect(w.read("f")).toBe("a\n2\nb\n4\nc\n");
});

test("whatever is kept and undone in the editor, Redo for the thread gives back all that Codex wrote", async () => {
  const turn = fc.uniqueArray(fc.nat(5), { minLength: 1, maxLength: 3 });
  const review = fc.array(fc.record({ act: fc.constantFrom("keep", "undo"), hunk: fc.option(fc.nat(5)) }), {
    maxLength: 3,
  });
  const property = fc.asyncProperty(
    fc.array(fc.record({ turn, keep: fc.option(fc.nat(5)) }), { minLength: 1, maxLength: 3 }),
    review,
    fc.boolean(),
    async (turns, reviews, reload) => {
      const lines = [0, 1, 2, 3, 4, 5].map(String);
      const text = () => lines.map((line, at) => `${line}\nafter ${at}\n`).join("");
      const w = changesIn({ f: text() });
      const settle = async (act, hunk) => {
        const hunks = await hunksOf(w);
        await w.marks[act](w.marks.files, hunk === null ? undefined : hunks[hunk % hunks.length]);
        await w.changes.settled();
      };
      for (const [number, { turn, keep }] of turns.entries()) {
        for (const at of turn) lines[at] = `${at} in turn ${number}`;
        await w.turn({ f: text() });
        if (keep !== null) await settle("keep", keep);
      }
      for (const { act, hunk } of reviews) await settle(act, hunk);
      await (reload ? (await w.reloaded()).changes : w.changes).redo("thread");
      expect(w.read("f")).toBe(text());
      await w.remove();
    },
  );
  const allOfOneTurnAndPartOfAnother = [
    [
      { turn: [0, 1], keep: 0 },
      { turn: [2], keep: null },
    ],
    [{ act: "undo", hunk: null }],
    false,
  ];
  await fc.assert(property, {
    ...cases(15),
    examples: [allOfOneTurnAndPartOfAnother],
  });
});

test("files that something else has put back lose their marks", async () => {
  const w = changesIn({ restored: "1\n", edited: "1\n" });
  await w.turn({ restored: "2\n", edited: "2\n", cleaned: "new\n" });
  w.write({ restored: "1\n" });
  rmSync(w.at("cleaned"));
  await w.marks.dropReverted();
  expect(w.marks.files.map(({ path }) => path)).toEqual([w.at("edited")]);
});

test("a moved file keeps its mark until it is back under its old name", async () => {
  const w = changesIn({ old: "1\n" });
  await w.turn(() => renameSync(w.at("old"), w.at("new")));
  rmSync(w.at("new"));
  await w.marks.dropReverted();
  expect(w.marks.files).toHaveLength(1);
  w.write({ old: "1\n" });
  await w.marks.dropReverted();
  expect(w.marks.files).toEqual([]);
});
