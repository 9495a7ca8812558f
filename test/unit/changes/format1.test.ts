import { expect, test } from "vitest";
import fixture from "../../fixtures/changes-format-1.json";
import { changesIn, labels, listed, tickingAll } from "../../support/changes";
import { writeStore } from "../../support/fixtures";
import { hunksOf } from "../../support/marks";

const [hunks, moved, undone, doubted, unfinished] = fixture.store[
  "threads/thread/changes.json"
].data.turns.map(({ id }) => ({ turn: id }));

async function upgraded() {
  const prepare = ({ storage, folder }) => writeStore(storage, folder, fixture.store);
  const w = changesIn(fixture.workspace, { prepare });
  await w.changes.settled();
  const texts = () =>
    Object.fromEntries(
      Object.entries(w.tree()).flatMap(([name, is]) => (is === "folder" ? [] : [[name, w.read(name)]])),
    );
  return { ...w, texts };
}

test("turns that were stored in format 1 show as they did, in the window that migrates them and in the next", async () => {
  const w = await upgraded();
  for (const { changes } of [w, await w.reloaded()]) {
    const summaries = [hunks, moved, undone, doubted, unfinished].map(({ turn }) => changes.summary(turn));
    expect(summaries.map((each) => [each.state, ...listed(each), ...labels(each.unsure)])).toEqual([
      ["partlyUndone", "modified hunks.txt +2 -2", "added kept.txt +1 -0"],
      ["applied", "renamed dir/new.txt +1 -1", "deleted gone.txt +0 -1"],
      ["undone", "added added.txt +1 -0", "renamed forth.txt +0 -0", "modified undone.txt +1 -1"],
      ["applied", "doubt.txt"],
      ["applied", "open.txt"],
    ]);
  }
  expect(w.log.lines).toEqual([]);
});

test("what was kept stays kept, and the model still hears what it has not", async () => {
  const w = await upgraded();
  expect(w.marks.files).toMatchObject([
    { path: w.at("hunks.txt") },
    { path: w.at("dir/new.txt"), movedFrom: w.at("old.txt") },
    { path: w.at("gone.txt") },
  ]);
  expect(await hunksOf(w, w.read("hunks.txt"))).toMatchObject([{ oldLines: ["5\n"] }]);
  expect(await w.hear()).toMatch(
    /earlier turns changed in: .*"undone.txt".*\n.*some of your changes in: "hunks.txt"/,
  );
});

test("they can all be redone and undone", async () => {
  const w = await upgraded();
  await w.changes.redo("thread");
  expect(w.texts()).toMatchObject({
    "hunks.txt": "one\n2\nthree\n4\nfive\n",
    "undone.txt": "after\n",
    "added.txt": "added\n",
    "forth.txt": "back\n",
  });
  expect(await tickingAll((options) => w.changes.undo("thread", options))).toMatchObject({ status: "done" });
  expect(w.texts()).toEqual({
    "back.txt": "back\n",
    "doubt.txt": "before\n",
    "gone.txt": "gone\n",
    "hunks.txt": "1\n2\n3\n4\n5\n",
    "old.txt": "moved\nline\n",
    "open.txt": "before\n",
    "undone.txt": "before\n",
  });
});

test("an Undo is kept though an older fork still has the turn as applied", async () => {
  const ledger = fixture.store["threads/thread/changes.json"];
  const undone = ledger.data.turns[2];
  const copy = {
    ...undone,
    files: undone.files.map((file) => ({ ...file, undone: undefined, toldUndone: undefined })),
  };
  const store = { ...fixture.store, "threads/a-fork/changes.json": { ...ledger, data: { turns: [copy] } } };
  const w = changesIn(fixture.workspace, {
    prepare: ({ storage, folder }) => writeStore(storage, folder, store),
  });
  await w.changes.settled();
  expect(w.changes.summary(undone.id).state).toBe("undone");
});
