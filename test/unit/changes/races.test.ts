import { expect, test } from "vitest";
import { changesIn, labels } from "../../support/changes";
import { gate } from "../../support/scriptedModel.mjs";

// Hook calls and notifications come by different ways, and scans take time. These are the orders that can result.

test("a Post hook that overtakes item/started changes nothing", async () => {
  const w = changesIn({ f: "1\n" });
  const turn = await w.begin();
  const item = { type: "commandExecution", command: "x", id: "c" };
  await w.changes.signals.toolStarting({
    threadId: "thread",
    turnId: turn,
    id: "c",
    tool: "Bash",
    input: "x",
    cwd: w.folder,
  });
  w.write({ f: "2\n" });
  w.changes.signals.toolEnded("c");
  w.send("item/started", { item: { ...item, status: "inProgress" } });
  w.send("item/completed", { item: { ...item, status: "completed" } });
  await w.end();
  expect(w.changes.summary(turn)).toMatchObject({ fileCount: 1, unsureCount: 0, gaps: [] });
});

test("a save in the editor between a patch's hook and its item is the user's", async () => {
  const w = changesIn({ f: "1\n2\n3\n4\n5\n" });
  const turn = await w.begin();
  await w.changes.signals.toolStarting({
    threadId: "thread",
    turnId: turn,
    id: "p",
    tool: "apply_patch",
    input: "*** Update File: f",
    cwd: w.folder,
  });
  await w.save({ f: "mine\n2\n3\n4\n5\n" });
  const item = {
    type: "fileChange",
    id: "p",
    changes: [{ path: w.at("f"), kind: { type: "update" }, diff: "" }],
  };
  w.send("item/started", { item: { ...item, status: "inProgress" } });
  w.write({ f: "mine\n2\n3\n4\ncodex\n" });
  w.send("item/completed", { item: { ...item, status: "completed" } });
  await w.changes.undo(await w.end());
  expect(w.read("f")).toBe("mine\n2\n3\n4\n5\n");
});

test("a failed scan before a command does not make the user's earlier edits the command's", async () => {
  const w = changesIn({ f: "1\n" });
  await w.turn({ g: "1\n" });
  w.write({ f: "mine\n" });
  const tracker = await w.window.shared.storage.snapshots.of(w.folder);
  const scan = tracker.scan;
  tracker.scan = () => ((tracker.scan = scan), Promise.reject(new Error("EMFILE")));
  const { turn } = await w.turn({ g: "2\n" });
  expect(labels(w.changes.summary(turn).unsure)).toEqual(["f", "g"]);
});

test("a turn that ends while the first checkpoint is being stored does not stay busy", async () => {
  const w = changesIn({ f: "1\n" });
  const old = await w.turn({ f: "2\n" });
  const second = w.openWindow();
  const other = w.openThread("other", second);
  const { snapshots } = second.shared.storage;
  const save = snapshots.save.bind(snapshots);
  const [saving, go] = [gate(), gate()];
  snapshots.save = async (...all) => (saving.open(), await go, save(...all));
  await other.begin();
  await saving;
  await other.end();
  go.open();
  await second.shared.timeline.look([]);
  expect(await w.changes.undo(old)).toMatchObject({ status: "done" });
});

test("a thread that is closed in mid-turn does not leave its window busy", async () => {
  const w = changesIn({ f: "1\n" });
  const old = await w.turn({ f: "2\n" });
  const other = w.openThread("other", w.openWindow());
  await other.begin();
  await other.changes.dispose();
  expect(await w.changes.undo(old)).toMatchObject({ status: "done" });
});

test("without hooks, a move over a file that a patch wrote is still listed", async () => {
  const w = changesIn({ a: "only copy\n" });
  const turn = await w.begin({ hooksProblem: "hooks are off" });
  const item = {
    type: "fileChange",
    id: "p",
    changes: [{ path: w.at("b"), kind: { type: "add" }, diff: "x\n" }],
  };
  w.send("item/started", { item: { ...item, status: "inProgress" } });
  w.write({ b: "x\n" });
  w.send("item/completed", { item: { ...item, status: "completed" } });
  await w.changes.settled();
  w.move("a", "b");
  await w.end();
  const { files, unsure } = w.changes.summary(turn);
  expect([...files, ...unsure].flatMap((f) => [f.label, f.renamedFrom])).toContain("a");
});
