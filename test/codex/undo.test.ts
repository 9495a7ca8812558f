import { existsSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { reportingBuffers, treeOf } from "../support/changes";
import { code, copiesOf, gate, patch, run, runEscalated, say, waitFor } from "../support/scriptedModel.mjs";
import { killCodex, openSession, startChat } from "../support/session";

async function start(options) {
  const started = await startChat(options);
  const at = (name) => path.join(started.sandbox.workspace, name);
  const { changes } = started.chat.thread;
  return {
    ...started,
    at,
    changes,
    read: (name) => readFileSync(at(name), "utf8"),
    appears: (name) => expect.poll(() => existsSync(at(name))).toBe(true),
    tree: () => treeOf(started.sandbox.workspace),
    lastTurn: () => started.chat.rowsOf("turn").at(-1),
  };
}
const labels = (row) => row.changes.files.map(({ kind, label }) => `${kind} ${label}`);
const edit = (file, from, to) => [`*** Update File: ${file}`, "@@", `-${from}`, `+${to}`];
const untilExists = (file) => `until [ -e ${file} ]; do sleep 0.05; done`;
/** On a loaded machine, a quick command's write can come early enough for Undo to ask. */
const sure = { confirmed: true };
/** Whose a change is depends on when it came, so time must really pass between the user's and a command. */
const wellBeforeAnyCommand = () => sleep(1200);

test("undoes patches and commands alike, tells the model once, and redoes after a reload", async () => {
  const t = await start({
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
  expect(labels(row)).toEqual([
    "modified a.txt",
    "deleted c.txt",
    "added data.bin",
    "added link",
    "renamed moved/b.txt",
    "modified run.sh",
  ]);
  expect(row.changes.gaps).toEqual([]);

  expect(await t.changes.undo({ turn: row.turnId }, sure)).toMatchObject({ status: "done" });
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

test("covers a patch and a command that are approved just as their turn ends", async () => {
  const t = await start({ settings: { access: "ask" } });
  const names = Array.from({ length: 20 }, (_, index) => `file-${index}`);
  const text = [
    "*** Begin Patch",
    ...names.flatMap((name) => [`*** Add File: ${name}`, "+x"]),
    "*** End Patch",
  ].join("\n");
  const command = {
    cmd: "sleep 0.5; touch late",
    sandbox_permissions: "require_escalated",
    justification: "x",
  };
  for (const [call, last] of [
    [`apply_patch(${JSON.stringify(text)})`, names.at(-1)],
    [`exec_command(${JSON.stringify(command)})`, "late"],
  ]) {
    // A script that has outrun its time hands back to the model as soon as the approval is answered.
    const approved = gate();
    t.model.script(code(`// @exec: {"yield_time_ms": 100}\nawait tools.${call}`), [
      waitFor(approved),
      say("Done"),
    ]);
    await t.chat.send("Go");
    await t.chat.card();
    await sleep(1500);
    await t.chat.answer("Approve");
    approved.open();
    await t.appears(last);
    await t.chat.idle();

    await t.changes.undo({ turn: t.lastTurn().turnId }, { ...sure, stopCommands: true });
    expect(t.tree()).toEqual({});
  }
});

test("covers patches to ignored files", async () => {
  const files = {
    ".gitignore": ".env\nbuild/\n",
    ".env": "A=1\r\n",
    "build/old.js": "old\n",
    "build/out.js": "out\n",
  };
  const t = await start({ files });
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
  expect(labels(row)).toEqual([
    "modified .env",
    "deleted build/old.js",
    "modified build/out.js",
    "added build/x.js",
  ]);
  expect(await t.changes.undo({ turn: row.turnId })).toMatchObject({ status: "done" });
  expect(t.tree()).toEqual(before);
});

test("covers what a command wrote before the sandbox stopped it, though Codex reports no item", async () => {
  const t = await start();
  t.model.script(run("echo x > first.txt; echo x > ../home/denied.txt"));
  const row = await t.chat.turn();
  expect(existsSync(path.join(t.sandbox.home, "denied.txt"))).toBe(false);
  expect(labels(row)).toEqual(["added first.txt"]);
});

test("leaves the user what changed on disk while Codex was only thinking, in a patched file too", async () => {
  const t = await start({ files: { "a.txt": "1\n2\n3\n" } });
  t.model.script(
    () => {
      t.sandbox.write({ "a.txt": "1\n2\nmine\n", "first.txt": "mine\n" });
      return sleep(50).then(() => patch(...edit("a.txt", "1", "codex")));
    },
    async () => {
      await sleep(50);
      t.sandbox.write({ "second.txt": "mine\n" });
      await wellBeforeAnyCommand();
      return run("echo x > codex.txt");
    },
  );
  const row = await t.chat.turn();
  expect(labels(row)).toEqual(["modified a.txt", "added codex.txt"]);
  await t.changes.undo({ turn: row.turnId }, sure);
  expect(["a.txt", "first.txt", "second.txt"].map(t.read)).toEqual(["1\n2\nmine\n", "mine\n", "mine\n"]);
});

test("leaves the user what they save while a command runs", async () => {
  const editedBuffers = reportingBuffers();
  const t = await start({ files: { "a.txt": "1\n2\n" }, host: { editedBuffers } });
  t.model.script(run(`echo 3 >> a.txt; touch began; ${untilExists("go")}; echo 4 >> a.txt`));
  await t.chat.send("Go.");
  await t.appears("began");
  await editedBuffers.save([t.at("a.txt")], () => t.sandbox.write({ "a.txt": "mine\n2\n3\n" }));
  t.sandbox.write({ go: "" });
  await t.chat.idle();
  await t.changes.undo({ turn: t.lastTurn().turnId }, sure);
  expect(t.read("a.txt")).toBe("mine\n2\n");
});

test("leaves the user what changed while an approval was open", async () => {
  const t = await start({ files: { "a.txt": "1\n2\n3\n" }, settings: { access: "ask" } });
  t.model.script(patch(...edit("a.txt", "1", "codex")));
  await t.chat.send("Go.");
  await t.chat.card();
  await sleep(50);
  t.sandbox.write({ "a.txt": "1\n2\nmine\n" });
  await t.chat.answer("Approve");
  await t.chat.idle();
  expect(t.read("a.txt")).toBe("codex\n2\nmine\n");
  expect(await t.changes.undo({ turn: t.lastTurn().turnId })).toMatchObject({ status: "done" });
  expect(t.read("a.txt")).toBe("1\n2\nmine\n");
});

test("gives a turn the writes of a command that outlives it, and offers to stop that first", async () => {
  const t = await start();
  const command = `${untilExists("../go")}; echo x > late.txt; sleep 600`;
  t.model.script(run(command, { yield_time_ms: 250 }));
  const { turnId: turn } = await t.chat.turn();
  const later = await t.chat.turn();
  await sleep(50);
  writeFileSync(path.join(t.sandbox.root, "go"), "");
  await t.appears("late.txt");

  expect(await t.changes.undo({ turn })).toEqual({
    status: "commandRunning",
    commands: [expect.stringContaining(command)],
  });
  expect(t.changes.summary(later.turnId)).toBeUndefined();
  expect(await t.changes.undo({ turn }, { stopCommands: true })).toEqual({
    status: "done",
    restored: [t.at("late.txt")],
  });
  expect(await t.chat.thread.listCommands()).toEqual([]);
  expect(existsSync(t.at("late.txt"))).toBe(false);
});

test("stops counting once a background command has been ended, and is not held up by a review or a compaction", async () => {
  const t = await start();
  t.model.script(run("echo x > codex.txt; sleep 600", { yield_time_ms: 250 }));
  await t.chat.turn();
  const { thread } = t.chat;
  await thread.stopBackground((await thread.listCommands()).map(({ itemId }) => itemId));
  await t.chat.until(() => t.chat.rowsOf("command")[0].status !== "running");
  await sleep(50);
  t.sandbox.write({ "mine.txt": "mine\n" });
  for (const operation of [
    () => thread.review({ type: "custom", instructions: "Look." }),
    () => thread.compact(),
  ]) {
    await operation();
    await t.chat.idle();
  }
  expect(await t.changes.undo("thread", sure)).toEqual({ status: "done", restored: [t.at("codex.txt")] });
});

test.each([
  ["interrupted", ({ chat }) => chat.thread.stop()],
  ["crashed", ({ session }) => killCodex(session)],
])("undoes a turn that was %s", async (_, end) => {
  const t = await start({ files: { "a.txt": "1\n" } });
  t.model.script(run("echo 2 > a.txt; touch began; sleep 20"));
  await t.chat.send("Go.");
  await t.appears("began");
  await t.chat.until(() => t.chat.rowsOf("command")[0]);
  await end(t);
  await t.chat.idle();
  await t.changes.undo("thread", { ...sure, stopCommands: true });
  expect([t.read("a.txt"), existsSync(t.at("began"))]).toEqual(["1\n", false]);
  expect(t.changes.summary().gaps).toEqual([]);
});

test("says on the turn that approved writes outside the workspace are not covered", async () => {
  const t = await start();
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
  const t = await start({ files: { ".gitignore": ".env\n", ".env": "1\n" }, settings: { access: "full" } });
  t.model.script(patch(...edit(".env", "1", "2")), say("Done."), run("true"));
  const [patched, ran] = [await t.chat.turn(), await t.chat.turn()];
  expect([patched.changes.gaps, ran.changes.gaps]).toEqual([[], [expect.stringContaining("full access")]]);
  await t.changes.undo({ turn: patched.turnId });
  expect(t.read(".env")).toBe("1\n");
});

test("with two threads at once, knows whose a patch is and asks about a command", async () => {
  const t = await start();
  const other = await t.show();
  const held = gate();
  t.model.script([waitFor(held), run("echo x > command.txt")], patch("*** Add File: patch.txt", "+x"));
  await t.chat.send("First.");
  await expect.poll(() => t.model.requests.length).toBe(1);
  const otherHeld = gate();
  t.model.script([waitFor(otherHeld), say("Done.")]);
  await other.send("Second.");
  await expect.poll(() => t.model.requests.length).toBe(3);
  held.open();
  await t.chat.idle();
  otherHeld.open();
  await other.idle();

  expect(await other.thread.changes.undo("thread")).toEqual({
    status: "done",
    restored: [t.at("patch.txt")],
  });
  expect(await t.changes.undo("thread")).toMatchObject({
    status: "needsConfirmation",
    preview: [{ path: t.at("command.txt") }],
  });
});

test("a rewind of files and conversation leaves nothing to hear of, and nothing to redo", async () => {
  const t = await start({ files: { "a.txt": "1\n" } });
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
