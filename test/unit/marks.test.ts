import { existsSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { locateHunks } from "../../src/changes";
import { changesIn, git } from "../support/changes";

async function hunksOf(w, document = w.read("f"), marks = w.marks) {
  const [mark] = marks.files;
  return mark ? locateHunks(await marks.text(mark, async (bytes) => String(bytes)), document) : [];
}
const shown = (hunks) => hunks.map(({ lines, oldLines }) => `${lines.join("-")} ${oldLines.join("").trim()}`);

async function threeHunks() {
  const w = changesIn({ f: "1\n2\n3\n4\n5\n" });
  return { ...w, scope: await w.turn({ f: "one\n2\n4\n5\nsix\n" }) };
}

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

  const note = await w.changes.noteForModel();
  expect(note.text).toContain('undid some of your changes in: "f"');
  await note.commit();
  expect(await w.changes.noteForModel()).toBeUndefined();
  await w.changes.undo(w.scope);
  expect([w.read("f"), w.marks.files]).toEqual(["mine\n1\n2\n3\n4\n5\n", []]);
  await w.changes.redo(w.scope);
  expect(await hunksOf(w)).toHaveLength(2);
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
