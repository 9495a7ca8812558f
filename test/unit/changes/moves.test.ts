import * as fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { changesIn, labels, listed, tickingAll } from "../../support/changes";
import { writeFiles } from "../../support/sandbox.mjs";

/** Runs a turn, and checks that Undo and Redo give the very trees from before and after it. */
async function roundTrip(w, work) {
  const before = w.tree();
  const turn = await w.turn(work);
  const [after, summary] = [w.tree(), w.changes.summary(turn.turn)];
  expect([summary.gaps, summary.unsure]).toEqual([[], []]);
  expect(await w.changes.undo(turn)).toMatchObject({ status: "done" });
  expect(w.tree()).toEqual(before);
  expect(await w.changes.redo(turn)).toMatchObject({ status: "done" });
  expect(w.tree()).toEqual(after);
  return summary.files.map(({ kind, label, renamedFrom }) =>
    [kind, renamedFrom, label].filter(Boolean).join(" "),
  );
}

const ignoringData = { ".gitignore": "data/\n", "data/runs/results.csv": "the only copy\n", notes: "mine\n" };

test.each([
  ["out of an ignored folder", "data/runs/results.csv", "results.csv", []],
  ["out of an ignored folder and over another file", "data/runs/results.csv", "notes", ["deleted notes"]],
  ["into an ignored folder", "notes", "data/notes", []],
  ["into new folders", "notes", "a/b/notes", []],
])("a file that is moved %s moves back", async (_, from, to, others) => {
  const w = changesIn(ignoringData);
  expect((await roundTrip(w, () => w.move(from, to))).sort()).toEqual([...others, `renamed ${from} ${to}`]);
});

test("a file that is too large to copy moves back", async () => {
  const w = changesIn({ big: Buffer.alloc(11 << 20) });
  const turn = await w.turn(() => w.move("big", "moved"));
  await w.changes.undo(turn);
  expect(fs.readdirSync(w.folder)).toEqual(["big"]);
});

test.each([
  ["moved in from outside", (w) => fs.renameSync(path.join(w.root, "download"), w.at("results.csv"))],
  [
    "copied out of an ignored folder and deleted there",
    (w) => {
      fs.copyFileSync(w.at("data/runs/results.csv"), w.at("results.csv"));
      fs.rmSync(w.at("data/runs/results.csv"));
    },
  ],
])("a file that was %s is not deleted unasked", async (_, bring) => {
  const w = changesIn(ignoringData);
  writeFiles(w.root, { download: "the only copy\n" });
  fs.utimesSync(path.join(w.root, "download"), 1000, 1000);
  const turn = await w.turn(() => bring(w));
  expect(await w.changes.undo(turn)).toMatchObject({
    choices: [{ reason: expect.stringContaining("only copy") }],
  });
  expect(w.read("results.csv")).toBe("the only copy\n");
  await tickingAll((options) => w.changes.undo(turn, options));
  await w.changes.redo(turn);
  expect(w.read("results.csv")).toBe("the only copy\n");
});

test("a renamed folder moves back whole, with what no checkpoint holds and what was edited in it", async () => {
  const w = changesIn({ "src/a": "1\n", "src/b": "b\n", "src/node_modules/x/index.js": "x\n" });
  const files = await roundTrip(w, () => {
    w.move("src", "packages/lib");
    w.write({ "packages/lib/a": "2\n" });
    w.move("packages/lib/b", "b");
  });
  expect(files).toEqual([
    "renamed packages/lib/b b",
    "renamed src/ packages/lib/",
    "modified packages/lib/a",
  ]);

  w.write({ "packages/lib/mine": "mine\n" });
  await w.changes.undo("thread");
  expect([fs.readdirSync(w.folder), w.read("src/mine")]).toEqual([["src"], "mine\n"]);
});

test("files that swap names, or leave a backup behind, come back", async () => {
  const w = changesIn({ a: "a\n", b: "b\n", c: "c\n" });
  await roundTrip(w, async () => {
    for (const [from, to] of ["at", "ba", "tb"]) w.move(from, to);
    w.move("c", "c.bak");
    w.write({ c: "new\n" });
  });
});

test("a name that one command frees and the next takes is given back in order", async () => {
  const w = changesIn({ a: "first\n" });
  const before = w.tree();
  await w.begin();
  await w.command(() => w.move("a", "b"));
  await w.command(() => w.write({ a: "second\n" }));
  await w.command(() => w.move("b", "c"));
  const [turn, after] = [await w.end(), w.tree()];
  expect(listed(w.changes.summary())).toEqual(["added a +1 -0", "renamed c +0 -0"]);
  for (const [act, tree] of [
    ["undo", before],
    ["redo", after],
    ["undo", before],
  ]) {
    expect(await w.changes[act](turn)).toMatchObject({ status: "done" });
    expect(w.tree()).toEqual(tree);
  }
});

test.each([
  ["the file", "src/a", "src/b", "src/b"],
  ["its folder", "src", "lib", "lib/a"],
])(
  "Undo follows an edit when the user has since renamed %s, in a later window too",
  async (_, from, to, now) => {
    const w = changesIn({ "src/a": "1\n2\n3\n" });
    const turn = await w.turn({ "src/a": "codex\n2\n3\n" });
    await w.window.dispose();
    w.move(from, to);
    const { changes } = await w.reloaded();
    expect(await changes.undo(turn)).toEqual({ status: "done", restored: [w.at(now)] });
    expect(w.read(now)).toBe("1\n2\n3\n");
    await changes.redo(turn);
    expect([w.read(now), labels(changes.summary().files)]).toEqual(["codex\n2\n3\n", [now]]);
  },
);

test("a mark follows a rename in the editor, and an earlier turn follows a later turn's", async () => {
  const w = changesIn({ a: "1\n" });
  const first = await w.turn({ a: "2\n" });
  w.move("a", "b");
  await w.window.renamed([[w.at("a"), w.at("b")]]);
  await w.marks.settled();
  expect(w.marks.files).toMatchObject([{ path: w.at("b") }]);
  await w.turn(() => w.move("b", "c"));
  await w.changes.undo(first);
  expect(Object.keys(w.tree()).map((name) => [name, w.read(name)])).toEqual([["c", "1\n"]]);
});

test("nothing is moved over a file that has taken the old name", async () => {
  const w = changesIn({ a: "1\n" });
  const turn = await w.turn(() => w.move("a", "b"));
  w.write({ a: "mine\n" });
  expect(await w.changes.undo(turn, { skipConflicts: true })).toMatchObject({
    status: "partial",
    restored: [],
  });
  expect([w.read("a"), w.read("b")]).toEqual(["mine\n", "1\n"]);
});

test("a rename is followed though the next turn patches the new name first", async () => {
  const w = changesIn({ a: "1\n2\n3\n4\n5\n" });
  const first = await w.turn({ a: "one\n2\n3\n4\n5\n" });
  w.move("a", "b");
  await w.begin();
  await w.patch({ b: "one\n2\n3\n4\nfive\n" });
  await w.end();
  expect(await w.changes.undo(first)).toMatchObject({ status: "done" });
});

test("a folder that is renamed to an ignored name comes back with what was edited and deleted in it", async () => {
  const w = changesIn({ ".gitignore": "*.bak\n", "src/a": "mine\n", "src/b": "b\n" });
  const scope = await w.turn(() => {
    w.write({ "src/a": "codex\n" });
    fs.rmSync(w.at("src/b"));
    w.move("src", "src.bak");
  });
  const { gaps } = w.changes.summary(scope.turn);
  expect([await w.changes.undo(scope), gaps, w.read("src/a"), w.read("src/b")]).toMatchObject([
    { status: "done" },
    [],
    "mine\n",
    "b\n",
  ]);
});

test("a file that is written aside and then moved into place counts as edited", async () => {
  const w = changesIn({ f: "mine\n" });
  await w.begin();
  await w.command(() => w.write({ "f.tmp": "codex\n" }));
  await w.command(() => w.move("f.tmp", "f"));
  const scope = await w.end();
  const after = w.tree();
  expect(listed(w.changes.summary(scope.turn))).toEqual(["modified f +1 -1"]);
  await w.marks.undo(w.marks.files);
  expect(w.tree()).toEqual({ f: "100644 mine\n" });
  await w.changes.redo(scope);
  expect(w.tree()).toEqual(after);
  expect(await w.hear()).toBeUndefined();
  await w.changes.undo(scope);
  expect(w.tree()).toEqual({ f: "100644 mine\n" });
});

test("undoing an earlier move does not move another file that has taken the place", async () => {
  const w = changesIn({ a: "a\n", mine: "mine\n" });
  const first = await w.turn(() => w.move("a", "c"));
  w.move("mine", "c");
  await w.changes.undo(first);
  expect(Object.keys(w.tree())).toEqual(["c"]);
});

test("a file that was overwritten with the only copy of an ignored one is not restored unasked", async () => {
  const w = changesIn({ ".gitignore": "data/\n", "data/r.csv": "only copy\n", "r.csv": "old\n" });
  const scope = await w.turn(() => {
    w.write({ "r.csv": "only copy\n" });
    fs.rmSync(w.at("data/r.csv"));
  });
  await w.changes.undo(scope);
  expect(Object.values(w.tree()).join()).toContain("only copy");
});

test("many files that were renamed and edited are undone in two stages", async () => {
  const names = Array.from({ length: 30 }, (_, n) => `file-${n}`);
  const w = changesIn(Object.fromEntries(names.map((name) => [name, `${name}\n`])));
  await roundTrip(w, () => {
    for (const name of names) {
      w.move(name, `${name}.ts`);
      fs.appendFileSync(w.at(`${name}.ts`), "edited\n");
    }
  });
  const log = fs.readFileSync(path.join(w.storage, "changes", "history.jsonl"), "utf8");
  expect(log.match(/"kind":"intent"/g), "two for the undo and two for the redo").toHaveLength(4);
});
