import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { git } from "../../support/changes";
import { copiesOf, patch, run, runEscalated, say } from "../../support/scriptedModel.mjs";
import { killCodex, openSession } from "../../support/session";
import { edit, kinds, startUndoChat } from "../../support/undoChat";

test("undoes patches and commands alike, tells the model once, and redoes after a reload", async () => {
  const t = await startUndoChat({
    files: { "a.txt": "one\r\ntwo", "b.txt": "b\nkept\n", "c.txt": "c\n", "run.sh": "ls\n" },
  });
  const before = t.tree();
  t.model.script(
    patch(
      ...edit("a.txt", "one", "1"),
      "*** Update File: b.txt",
      "*** Move to: moved/b.txt",
      "@@",
      "-b",
      "+B",
    ),
    run("rm c.txt; chmod +x run.sh; ln -s a.txt link; printf '\\0\\1' > data.bin"),
  );
  const row = await t.chat.turn();
  const after = t.tree();
  expect(kinds(row.changes.files)).toEqual([
    "modified a.txt",
    "deleted c.txt",
    "added data.bin",
    "added link",
    "renamed moved/b.txt",
    "modified run.sh",
  ]);
  expect(row.changes.gaps).toEqual([]);

  expect(await t.changes.undo({ turn: row.turnId })).toMatchObject({ status: "done" });
  expect(t.tree()).toEqual(before);
  const next = await t.chat.turn();
  await t.chat.turn();
  expect(copiesOf(t.model.last, 'The user undid what your latest turn changed in: "')).toBe(1);
  expect(next.turnId > row.turnId, "turn ids sort by time").toBe(true);

  await t.close();
  const { thread } = await (await openSession(t.sandbox)).show(t.chat.key);
  expect(await thread.changes.redo({ turn: row.turnId })).toMatchObject({ status: "done" });
  expect(t.tree()).toEqual(after);
});

test("covers patches to ignored files", async () => {
  const files = {
    ".gitignore": ".env\nbuild/\n",
    ".env": "A=1\r\n",
    "build/old.js": "old\n",
    "build/out.js": "out\n",
  };
  const t = await startUndoChat({ files });
  const before = t.tree();
  const inBuild = [
    "*** Delete File: build/old.js",
    "*** Add File: build/out.js",
    "+new",
    "*** Add File: build/x.js",
    "+x",
  ];
  t.model.script(patch(...edit(".env", "A=1", "A=2"), ...inBuild));
  const row = await t.chat.turn();
  expect(kinds(row.changes.files)).toEqual([
    "modified .env",
    "deleted build/old.js",
    "modified build/out.js",
    "added build/x.js",
  ]);
  expect(await t.changes.undo({ turn: row.turnId })).toMatchObject({ status: "done" });
  expect(t.tree()).toEqual(before);
});

test("covers what a command wrote before the sandbox stopped it, though Codex reports no item", async () => {
  const t = await startUndoChat();
  t.model.script(run("echo x > first.txt; echo x > ../home/denied.txt"));
  const row = await t.chat.turn();
  expect(existsSync(path.join(t.sandbox.home, "denied.txt"))).toBe(false);
  expect(kinds(row.changes.files)).toEqual(["added first.txt"]);
});

test.each([
  ["interrupted", ({ chat }) => chat.thread.stop()],
  ["crashed", ({ session }) => killCodex(session)],
])("undoes a turn that was %s", async (_, end) => {
  const t = await startUndoChat({ files: { "a.txt": "1\n" } });
  t.model.script(run("echo 2 > a.txt; touch began; sleep 20"));
  await t.chat.send("Go.");
  await t.appears("began");
  await t.chat.until(() => t.chat.rowsOf("command")[0]);
  await end(t);
  await t.chat.idle();
  await t.changes.undo("thread", { stopCommands: true });
  expect([t.read("a.txt"), existsSync(t.at("began"))]).toEqual(["1\n", false]);
  expect(t.changes.summary().gaps).toEqual([]);
});

test("says on the turn that approved writes outside the workspace are not covered", async () => {
  const t = await startUndoChat();
  const outside = path.join(t.sandbox.home, "outside.txt");
  const gapsAfter = async (reply, label) => {
    t.model.script(reply);
    await t.chat.send("Go.");
    await t.chat.answer(label);
    await t.chat.idle();
    return t.lastTurn().changes?.gaps;
  };
  expect(await gapsAfter(runEscalated(`echo x > ${outside}`), "Decline")).toBeUndefined();
  expect(await gapsAfter(runEscalated(`echo x > ${outside}`), "Approve")).toEqual([
    expect.stringContaining("outside the sandbox"),
  ]);
  expect(await gapsAfter(patch(...edit(outside, "x", "y")), "Approve")).toEqual([
    expect.stringContaining(outside),
  ]);
  await t.changes.undo("thread");
  expect(readFileSync(outside, "utf8")).toBe("y\n");
});

test("with full access, covers an instant patch and warns of commands", async () => {
  const t = await startUndoChat({
    files: { ".gitignore": ".env\n", ".env": "1\n" },
    settings: { access: "full" },
  });
  t.model.script(patch(...edit(".env", "1", "2")), say("Done."), run("true"));
  const [patched, ran] = [await t.chat.turn(), await t.chat.turn()];
  expect([patched.changes.gaps, ran.changes.gaps]).toEqual([[], [expect.stringContaining("full access")]]);
  await t.changes.undo({ turn: patched.turnId });
  expect(t.read(".env")).toBe("1\n");
});

test("a rewind of files and conversation leaves nothing to hear of, and stays out of a later Redo", async () => {
  const t = await startUndoChat({ files: { "a.txt": "1\n" } });
  t.model.script(
    ...["12", "23", "34"].flatMap(([from, to]) => [patch(...edit("a.txt", from, to)), say("Done.")]),
  );
  const [, second] = [await t.chat.turn(), await t.chat.turn(), await t.chat.turn()];
  expect(await t.changes.undo({ from: second.turnId })).toMatchObject({ status: "done" });
  await t.chat.thread.rewind(second.turnId, { conversation: true });
  await t.chat.turn();
  expect([t.read("a.txt"), copiesOf(t.model.last, "The user undid")]).toEqual(["2\n", 0]);
  await t.changes.undo("thread");
  await t.changes.redo("thread");
  expect(t.read("a.txt")).toBe("2\n");
});

test("a file that a command moved out of an ignored folder moves back, and a deleted .env returns", async () => {
  const t = await startUndoChat({
    files: { ".gitignore": "data/\n.env\n", "data/results.csv": "1,2\n", ".env": "KEY=1\n" },
  });
  git(t.sandbox.workspace, "init");
  const before = t.tree();
  const command = "mv data/results.csv . && rm .env";
  t.model.script(run(command));
  const { turnId: turn, changes } = await t.chat.turn();
  expect(changes.files).toMatchObject([
    { kind: "deleted", label: ".env", by: [`$ ${command}`] },
    { label: "results.csv", renamedFrom: "data/results.csv" },
  ]);
  expect(await t.changes.undo({ turn })).toMatchObject({ status: "done" });
  expect(t.tree()).toEqual(before);
});
