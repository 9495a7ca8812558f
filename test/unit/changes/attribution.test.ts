import path from "node:path";
import { expect, test } from "vitest";
import { changesIn, git, labels, listed, tickingAll } from "../../support/changes";
import { writeFiles } from "../../support/sandbox.mjs";

const split = (summary) => ({ sure: labels(summary?.files ?? []), unsure: labels(summary?.unsure ?? []) });
const reasons = (summary) => summary.unsure.map(({ reason }) => reason);

test("what the user saves during a command stays theirs, in the same file too", async () => {
  const w = changesIn({ f: "1\n2\n3\n" });
  const turn = await w.turn(async () => {
    w.write({ f: "a\n2\n3\n" });
    await w.save({ f: "a\nmine\n3\n", notes: "mine\n" });
    w.write({ f: "a\nmine\nb\n" });
  });
  expect(listed(w.changes.summary(turn.turn))).toEqual(["modified f +2 -2"]);
  const [{ left }] = await w.changes.comparisons(turn);
  expect(String(await w.window.read(left))).toBe("1\nmine\n3\n");
  await w.changes.undo(turn);
  expect([w.read("f"), w.read("notes")]).toEqual(["1\nmine\n3\n", "mine\n"]);
});

test("what is written in the instant before or after a tool is not its work, and each file names its tools", async () => {
  const w = changesIn({ f: "1\n2\n3\n" });
  await w.begin();
  w.write({ before: "mine\n" });
  await w.command(() => w.write({ f: "a\n2\n3\n" }), "sed -i 1s/1/a/ f");
  w.write({ between: "mine\n", f: "a\nmine\n3\n" });
  const end = await w.startPatch(["f"]);
  w.write({ f: "a\nmine\nb\n", during: "mine\n" });
  await end();
  w.write({ after: "mine\n" });
  const turn = await w.end();
  expect(w.changes.summary()).toMatchObject({
    files: [{ label: "f", by: ["$ sed -i 1s/1/a/ f", "Patch"] }],
    unsure: [],
  });
  await w.changes.undo(turn);
  expect([w.read("f"), Object.keys(w.tree()).length]).toEqual(["1\nmine\n3\n", 5]);
});

test.each([
  ["is no one's but the user's", () => false, undefined],
  ["is unsure if a rule could have let the command out", () => true, 1],
])("a change during a command in a read-only sandbox %s", async (_, hasRules, unsureCount) => {
  const w = changesIn();
  await w.turn({ f: "x\n" }, { reach: "nowhere", hasRules });
  expect([w.changes.summary()?.unsureCount, w.marks.files]).toEqual([unsureCount, []]);
});

test("an unsure change is listed apart, has no mark, and is left alone unless it is ticked", async () => {
  const w = changesIn();
  await w.begin();
  await w.patch({ sure: "x\n" });
  await w.command(() => {
    const endTerminal = w.buffers.runInTerminal();
    w.write({ "dir/unsure": "x\n" });
    endTerminal();
  });
  const turn = await w.end();
  expect(split(w.changes.summary(turn.turn))).toEqual({ sure: ["sure"], unsure: ["dir/unsure"] });
  expect(w.marks.files).toMatchObject([{ path: w.at("sure") }]);

  const { choices } = await w.changes.undo(turn);
  expect(choices.map(({ reason }) => reason)).toEqual([expect.stringContaining("terminal"), undefined]);
  await w.changes.undo(turn, { chosen: [choices[1]] });
  expect(Object.keys(w.tree())).toEqual(["dir", "dir/unsure"]);
  await w.changes.undo(turn, { chosen: [choices[0]] });
  expect(w.tree()).toEqual({});
  expect(await w.changes.redo(turn)).toMatchObject({ restored: { length: 2 } });
});

test.each([
  ["a sandboxed command", "roots", "git stash pop", false],
  ["a command with full access that does not run Git", "anywhere", "sleep 2", false],
  ["a command with full access that runs Git", "anywhere", "git stash pop", true],
])("a stash that is popped during %s", async (_, reach, line, isCodexs) => {
  const w = changesIn({ f: "1\n" });
  git(w.folder, "init", "add .", "commit -m one");
  w.write({ f: "stashed\n" });
  git(w.folder, "stash");
  await w.begin({ reach });
  await w.command(() => git(w.folder, "stash pop"), line);
  await w.command(() => w.write({ later: "x\n" }));
  await w.end();
  expect(split(w.changes.summary())).toEqual(
    isCodexs ? { sure: ["f", "later"], unsure: [] } : { sure: ["later"], unsure: ["f"] },
  );
});

test("a command that has outlived its turn claims nothing that another thread or the user writes", async () => {
  const w = changesIn();
  const other = w.openThread("other");
  await w.begin();
  await w.startCommand("watch");
  const turn = await w.end();
  await other.begin();
  await other.patch({ patched: "x\n" });
  await other.command(() => w.write({ commanded: "x\n" }));
  await other.end();
  await w.save({ saved: "mine\n" });
  w.write({ outside: "mine\n" });

  expect(await w.changes.undo(turn)).toEqual({ status: "commandRunning", commands: ["watch"] });
  expect(await w.changes.undo(turn, { stopCommands: true })).toMatchObject({ status: "needsChoice" });
  expect(split(w.changes.summary())).toEqual({ sure: [], unsure: ["outside"] });
  expect(split(other.changes.summary())).toEqual({ sure: ["commanded", "patched"], unsure: [] });
  expect(other.changes.review.unreviewed).toHaveLength(2);
});

test.each([
  ["the user's", async () => {}],
  [
    "another thread's",
    async (other) => {
      await other.begin();
      await other.startCommand("serve");
      await other.end();
    },
  ],
])(
  "the log of %s server is unsure while it keeps changing, and for good once it has begun again",
  async (_, startServer) => {
    const w = changesIn({ ".gitignore": "*.log\n.env\n", "server.log": "1\n", ".env": "1\n" });
    await w.turn({ "app.js": "1\n" });
    await startServer(w.openThread("other"));
    await w.begin();
    await w.save({ ".env": "2\n" });
    w.write({ "server.log": "1\n2\n", "app.js": "2\n" });
    await w.command(() => w.write({ "server.log": "1\n2\n3\n", "app.js": "3\n", ".env": "3\n" }));
    const busy = await w.end();
    expect(split(w.changes.summary(busy.turn))).toEqual({ sure: [".env", "app.js"], unsure: ["server.log"] });

    const quiet = await w.turn({ "server.log": "" });
    expect(split(w.changes.summary(quiet.turn))).toEqual({ sure: ["server.log"], unsure: [] });

    // It has now changed by itself twice, so it stays in doubt through any pause.
    w.write({ "server.log": "4\n" });
    await w.turn({});
    await w.turn({});
    const later = await w.turn({ "server.log": "4\n5\n" });
    expect(split(w.changes.summary(later.turn))).toEqual({ sure: [], unsure: ["server.log"] });
  },
);

test("of two threads at once, each has its own patches, and what their commands write meanwhile is unsure", async () => {
  const w = changesIn();
  const other = w.openThread("other");
  await Promise.all([w.begin(), other.begin()]);
  const ends = [await w.startPatch(["ours"]), await other.startPatch(["theirs"]), await other.startCommand()];
  w.write({ ours: "x\n", theirs: "x\n" });
  await w.command(() => w.write({ either: "x\n" }));
  for (const end of ends) await end();
  await Promise.all([w.end(), other.end()]);
  expect(split(w.changes.summary())).toEqual({ sure: ["ours"], unsure: ["either"] });
  expect(split(other.changes.summary())).toEqual({ sure: ["theirs"], unsure: ["either"] });
});

test("a patch waits for another thread's patch to the same file", async () => {
  const w = changesIn({ f: "1\n2\n3\n" });
  const other = w.openThread("other");
  await Promise.all([w.begin(), other.begin()]);
  const patch = async (thread, from, to) => {
    const end = await thread.startPatch(["f"]);
    w.write({ f: w.read("f").replace(from, to) });
    await end();
    return thread.end();
  };
  const [ours] = await Promise.all([patch(w, "1", "ours"), patch(other, "3", "theirs")]);
  expect(await w.changes.undo(ours)).toMatchObject({ status: "done" });
  expect(w.read("f")).toBe("1\n2\ntheirs\n");
});

test("a thread of another folder that writes in this one is told apart too", async () => {
  const w = changesIn();
  const second = path.join(w.root, "second");
  writeFiles(second, { f: "1\n" });
  const guest = w.openThread("guest", w.openWindow(second), [second, w.folder]);
  await w.turn(async () => {
    await guest.begin();
    await guest.patch({ theirs: "x\n" });
    await guest.end();
  });
  expect([w.changes.summary(), guest.changes.summary().fileCount]).toEqual([undefined, 1]);
});

test("another thread's undo is not taken for a command's work", async () => {
  const w = changesIn({ f: "1\n" });
  const other = w.openThread("other");
  const earlier = await other.turn({ f: "2\n" });
  const turn = await w.turn(() => other.changes.undo(earlier));
  expect([w.read("f"), w.changes.summary(turn.turn)]).toEqual(["1\n", undefined]);
});

test("Undo asks after a branch switch, in a nested repository too, but not after a commit", async () => {
  const w = changesIn({ "nested/f": "1\n" });
  const repository = w.at("nested");
  git(
    repository,
    "init -b main",
    "add .",
    "commit -m one",
    "checkout -b other",
    "commit --allow-empty -m other",
    "checkout main",
  );
  const turn = await w.turn({ "nested/f": "2\n" });
  git(repository, "commit -am two");
  expect(await w.changes.undo(turn)).toMatchObject({ status: "done" });
  git(repository, "checkout -f other");
  expect(await w.changes.redo(turn)).toMatchObject({
    choices: [{ reason: expect.stringContaining("HEAD has moved") }],
  });
  expect(await tickingAll((options) => w.changes.redo(turn, options))).toMatchObject({ status: "done" });
});

test("a command that Codex never ran or reported claims nothing once the model has gone on", async () => {
  const w = changesIn();
  const turnId = await w.begin();
  await w.changes.signals.toolStarting({
    threadId: "thread",
    turnId,
    id: "blocked",
    tool: "Bash",
    input: "rm -rf .",
  });
  w.send("thread/tokenUsage/updated", {});
  await w.changes.settled();
  w.write({ f: "mine\n" });
  await w.end();
  expect(w.changes.summary()).toBeUndefined();
});

test("what changes during another window's turn is unsure, and neither window can undo during the other's", async () => {
  const w = changesIn({ f: "1\n" });
  const earlier = await w.turn({ f: "2\n" });
  const second = w.openWindow();
  const elsewhere = w.openThread("elsewhere", second);
  await elsewhere.begin();
  await elsewhere.changes.settled();
  await w.turn({ g: "x\n" });
  expect(reasons(w.changes.summary())).toEqual([expect.stringContaining("Another window")]);
  for (const outcome of [await w.changes.undo(earlier), await w.marks.undo(w.marks.files)]) {
    expect(outcome).toEqual({ status: "unavailable", reason: expect.stringContaining("another window") });
  }

  await elsewhere.end();
  const { changes } = w.openThread("thread", second);
  expect(await w.changes.undo(earlier)).toMatchObject({ status: "done" });
  await expect.poll(() => [changes.summary(earlier.turn)?.state, second.marks.files]).toEqual(["undone", []]);
});
