import { existsSync, rmSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { CUT_ENDING } from "../../src/protocol/cut";
import { changesIn } from "../support/changes";

const original = "one\ntwo\nthree\n";
const firstHunk = "@@ -1 +1 @@\n-one\n+1\n";

/** Each has landed before we hear of it, so only a checkpoint has the old text. */
const patches = [
  ["a deletion", null, [["delete", `one\n${CUT_ENDING}`]]],
  ["an edit", "1\ntwo\n3\n", [["update", firstHunk + CUT_ENDING]]],
  [
    "the second of two edits",
    "1\ntwo\n3\n",
    [
      ["update", firstHunk],
      ["update", `@@ -3 +3 @@\n-thr${CUT_ENDING}`],
    ],
  ],
];

async function undoAfter(name, result, updates) {
  const w = changesIn({ ".gitignore": "*.env\n", [name]: original });
  await w.begin();
  const startedAtMs = Date.now();
  if (result) w.write({ [name]: result });
  else rmSync(w.at(name));
  for (const [id, [type, diff]] of updates.entries()) {
    const item = {
      type: "fileChange",
      id: String(id),
      changes: [{ path: w.at(name), kind: { type }, diff }],
    };
    w.send("item/started", { item, startedAtMs });
    w.send("item/completed", { item: { ...item, status: "completed" } });
  }
  const turn = await w.end();
  const { gaps } = w.changes.summary(turn.turn);
  await w.changes.undo(turn);
  return { gaps, text: existsSync(w.at(name)) ? w.read(name) : null };
}

test.each(patches)("%s that comes cut is undone from the checkpoint", async (_, result, updates) => {
  expect(await undoAfter("tracked.txt", result, updates)).toEqual({ gaps: [], text: original });
});

test.each(patches)("%s that comes cut is not undone where there is no copy", async (_, result, updates) => {
  expect(await undoAfter("ignored.env", result, updates)).toEqual({
    gaps: ["ignored.env is not covered, because it could not be copied."],
    text: result,
  });
});

test("a patch is recorded though it takes half a minute to hear of it", async () => {
  const w = changesIn({ "tracked.txt": original });
  await w.begin();
  const startedAtMs = Date.now();
  rmSync(w.at("tracked.txt"));
  await w.changes.comparisons("thread");
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 30_000, shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
  await w.changes.comparisons("thread");

  const changes = [{ path: w.at("tracked.txt"), kind: { type: "delete" }, diff: CUT_ENDING }];
  const item = { type: "fileChange", id: "late", changes };
  w.send("item/started", { item, startedAtMs });
  w.send("item/completed", { item: { ...item, status: "completed" } });
  await w.changes.undo(await w.end());

  expect(w.read("tracked.txt")).toBe(original);
});
