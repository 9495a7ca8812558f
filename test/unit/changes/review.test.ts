import { expect, test } from "vitest";
import { withOldLines } from "../../../src/changes";
import { changesIn, git, initRepository } from "../../support/changes";
import { hunksOf, threeHunks } from "../../support/marks";

function states({ changes }) {
  const { files = [], reviewedCount = 0 } = changes.review.list ?? {};
  return [reviewedCount, ...files.map(({ label, state }) => `${label} ${state}`)];
}
const repository = (files) => changesIn(files, { prepare: ({ folder }) => initRepository(folder) });
async function afterGit(w, ...lines) {
  git(w.folder, ...lines);
  await w.marks.load();
  await w.changes.settled();
  return states(w);
}

test("a file goes from unreviewed through partly to kept or undone, and back by Redo", async () => {
  const w = await threeHunks();
  const { review } = w.changes;
  await w.turn({ g: "g\n", h: "h\n" });
  expect(states(w)).toEqual([0, "f unreviewed", "g unreviewed", "h unreviewed"]);
  await w.marks.undo(w.marks.files.slice(0, 1), (await hunksOf(w))[0]);
  await review.keep(w.at("g"));
  await w.changes.undo(review.scope(w.at("h")));
  expect(states(w)).toEqual([2, "f partlyReviewed", "g kept", "h undone"]);
  await review.keep();
  expect(states(await w.reloaded())).toEqual([3, "f partlyUndone", "g kept", "h undone"]);
  await w.changes.redo(review.scope(w.at("h")));
  expect([states(w), w.read("f")]).toEqual([
    [2, "f partlyUndone", "g kept", "h unreviewed"],
    "1\n2\n4\n5\nsix\n",
  ]);
});

test("the list grows with each tool of a running turn", async () => {
  const w = changesIn();
  await w.begin();
  await w.patch({ a: "a\n" });
  expect(states(w)).toEqual([0, "a unreviewed"]);
  await w.command(() => w.write({ b: "b\n" }));
  expect(states(w)).toEqual([0, "a unreviewed", "b unreviewed"]);
});

test("Keep on one thread's list leaves another's lines in the same file unreviewed", async () => {
  const w = changesIn({ f: "1\n2\n3\n" });
  const other = w.openThread("other");
  await w.turn({ f: "one\n2\n3\n" });
  await other.turn({ f: "one\n2\nthree\n" });
  await w.changes.review.keep();
  await other.changes.settled();
  expect([states(w), states(other)]).toEqual([
    [1, "f kept"],
    [0, "f unreviewed"],
  ]);
  expect((await hunksOf(w)).map(({ oldLines }) => oldLines)).toEqual([["3\n"]]);
});

test("the user's own commit takes off the list what it has, and what is undone", async () => {
  const w = repository({ a: "1\n", b: "1\n2\n3\n", c: "1\n", tweaked: "1\n", unrelated: "1\n" });
  await w.turn({ a: "2\n", b: "one\n2\nthree\n", c: "2\n", tweaked: "2\n", new: "n\n" });
  await w.changes.undo(w.changes.review.scope(w.at("c")));
  w.write({ unrelated: "2\n", tweaked: "2, tweaked\n", b: "one\n2\n3\n" });
  git(w.folder, "add a b tweaked unrelated");
  w.write({ b: "one\n2\nthree\n" });
  expect(await afterGit(w, "commit -m part")).toEqual([0, "b unreviewed", "new unreviewed"]);
  expect(await afterGit(w, "add .", "commit -m rest")).toEqual([0]);

  await w.changes.redo("thread");
  expect(states(w), "the commit went without these lines").toEqual([0, "c unreviewed"]);
});

test("a branch switch keeps on the list what it carries along or is stashed, and not what was restored", async () => {
  const w = repository({ a: "1\n", b: "1\n", c: "1\n" });
  git(w.folder, "branch old", "commit --allow-empty -m two");
  await w.turn({ a: "2\n", b: "2\n", c: "2\n", new: "n\n" });
  const open = [0, "a unreviewed", "b unreviewed", "new unreviewed"];
  expect(await afterGit(w, "restore c", "stash -u -- a new", "switch old")).toEqual(open);
  expect(await afterGit(w, "stash apply", "add .", "commit -m all")).toEqual([0]);
});

test("a file that was committed with one hunk taken back by hand leaves the list", async () => {
  const w = repository({ f: "1\n2\n3\n" });
  await w.turn({ f: "one\n2\nthree\n" });
  w.write({ f: "one\n2\n3\n" });
  expect(await afterGit(w, "commit -am two")).toEqual([0]);
});

test("a kept file is compared with the user's later edits on both sides", async () => {
  const w = changesIn({ f: "1\n2\n3\n" });
  await w.turn({ f: "one\n2\n3\n" });
  w.write({ f: "one\n2\nmine\n" });
  const [{ left }] = await w.changes.review.comparisons();
  expect(String(await w.window.read(left))).toBe("1\n2\nmine\n");
});

test("a document without its unreviewed hunks has the user's typing, and what was kept", async () => {
  const w = await threeHunks();
  await w.marks.keep(w.marks.files, (await hunksOf(w))[0]);
  const typed = "mine\none\n2\n4\n5\nsix\n";
  expect(withOldLines(typed, await hunksOf(w, typed))).toBe("mine\none\n2\n3\n4\n5\n");
});

test("changes from before the folder was a repository leave the list with their commit too", async () => {
  const w = changesIn({ a: "1\n" });
  await w.turn({ a: "2\n", b: "b\n" });
  initRepository(w.folder, null);
  expect(await afterGit(w, "add a", "commit -m one")).toEqual([0, "b unreviewed"]);
  expect(w.changes.review.list.canCommit).toBe(true);
});
