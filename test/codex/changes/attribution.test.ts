import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { git, labels, reportingBuffers, tickingAll } from "../../support/changes";
import { writeFiles } from "../../support/sandbox.mjs";
import {
  callTool,
  code,
  copiesOf,
  gate,
  inputTexts,
  patch,
  run,
  runEscalated,
  say,
  waitFor,
} from "../../support/scriptedModel.mjs";
import { askingMcpServer } from "../../support/session";
import { edit, kinds, startUndoChat, untilExists } from "../../support/undoChat";

test("covers a patch and a command that are approved just as their turn ends", async () => {
  const t = await startUndoChat({ settings: { access: "ask" } });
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
    // Only time makes the script outrun its limit.
    await sleep(1500);
    await t.chat.answer("Approve");
    approved.open();
    await t.appears(last);
    await t.chat.idle();

    await tickingAll((options) => t.changes.undo({ turn: t.lastTurn().turnId }, options), {
      stopCommands: true,
    });
    expect(t.tree()).toEqual({});
  }
});

test("leaves the user what they write in the instant before each tool, in a patched file too", async () => {
  const t = await startUndoChat({ files: { "a.txt": "1\n2\n3\n" } });
  const after = (files, reply) => async () => {
    await t.changes.settled();
    t.sandbox.write(files);
    return reply;
  };
  t.model.script(
    after({ "a.txt": "1\n2\nmine\n", "first.txt": "mine\n" }, patch(...edit("a.txt", "1", "codex"))),
    after({ "second.txt": "mine\n" }, run("echo x > codex.txt")),
    after({ "third.txt": "mine\n" }, say("Done.")),
  );
  const row = await t.chat.turn();
  expect([kinds(row.changes.files), row.changes.unsure]).toEqual([["modified a.txt", "added codex.txt"], []]);
  await t.changes.undo({ turn: row.turnId });
  expect(Object.keys(t.tree()).map(t.read)).toEqual(["1\n2\nmine\n", "mine\n", "mine\n", "mine\n"]);
});

test("leaves the user what they save while a command runs", async () => {
  const editedBuffers = reportingBuffers();
  const t = await startUndoChat({ files: { "a.txt": "1\n2\n" }, host: { editedBuffers } });
  t.model.script(run(`echo 3 >> a.txt; touch began; ${untilExists("go")}; echo 4 >> a.txt`));
  await t.chat.send("Go.");
  await t.appears("began");
  await editedBuffers.save([t.at("a.txt")], () => t.sandbox.write({ "a.txt": "mine\n2\n3\n" }));
  t.sandbox.write({ go: "" });
  await t.chat.idle();
  await t.changes.undo({ turn: t.lastTurn().turnId });
  expect(t.read("a.txt")).toBe("mine\n2\n");
});

test.each([
  ["a patch", patch(...edit("a.txt", "1", "codex"))],
  [
    "a patch that goes through the shell",
    run(
      `apply_patch <<'END'\n*** Begin Patch\n${edit("a.txt", "1", "codex").join("\n")}\n*** End Patch\nEND`,
    ),
  ],
  ["a command", runEscalated("sed -i s/1/codex/ a.txt")],
])("leaves the user what changed while %s waited for approval", async (_, tool) => {
  const t = await startUndoChat({ files: { "a.txt": "1\n2\n3\n" }, settings: { access: "ask" } });
  t.model.script(tool);
  await t.chat.send("Go.");
  await t.chat.card();
  await t.changes.settled();
  t.sandbox.write({ "a.txt": "1\n2\nmine\n" });
  await t.chat.answer("Approve");
  await t.chat.idle();
  expect(t.read("a.txt")).toBe("codex\n2\nmine\n");
  expect(await t.changes.undo({ turn: t.lastTurn().turnId })).toMatchObject({ status: "done" });
  expect(t.read("a.txt")).toBe("1\n2\nmine\n");
});

test("a patch that does not apply claims nothing", async () => {
  const t = await startUndoChat({ files: { "a.txt": "1\n" } });
  t.model.script(patch(...edit("a.txt", "not there", "2")), () => {
    t.sandbox.write({ "a.txt": "mine\n" });
    return say("Done.");
  });
  expect((await t.chat.turn()).changes).toBeUndefined();
});

test.each([
  ["a stash that is popped during a command stays", "workspace", ["a.txt"]],
  ["a command in a read-only sandbox claims nothing", "ask", undefined],
])("%s", async (_, access, unsure) => {
  const t = await startUndoChat({ files: { "a.txt": "1\n" }, settings: { access } });
  git(t.sandbox.workspace, "init", "add .", "commit -m one");
  t.sandbox.write({ "a.txt": "stashed\n" });
  git(t.sandbox.workspace, "stash");
  t.model.script(run(untilExists("../go")));
  await t.chat.send("Go.");
  await t.chat.until(() => t.chat.rowsOf("command")[0]);
  git(t.sandbox.workspace, "stash pop");
  writeFiles(t.sandbox.root, { go: "" });
  await t.chat.idle();
  const { changes } = t.lastTurn();
  expect([changes?.fileCount ?? 0, changes && labels(changes.unsure)]).toEqual([0, unsure]);
  await t.changes.undo("thread", { chosen: [] });
  expect(t.read("a.txt")).toBe("stashed\n");
});

test("what changes beside a command that outlives its turn is unsure, unless another tool made it", async () => {
  const t = await startUndoChat();
  const command = `${untilExists("../go")}; echo x > late.txt; sleep 600`;
  t.model.script(run(command, { yield_time_ms: 250 }));
  const { turnId: turn } = await t.chat.turn();
  const other = await t.show();
  t.model.script(patch("*** Add File: patched.txt", "+x"), run("echo x > commanded.txt"));
  expect(labels((await other.turn()).changes.files)).toEqual(["commanded.txt", "patched.txt"]);
  expect(other.thread.changes.review.unreviewed).toHaveLength(2);
  writeFiles(t.sandbox.root, { go: "" });
  await t.appears("late.txt");

  expect(await t.changes.undo({ turn })).toEqual({
    status: "commandRunning",
    commands: [expect.stringContaining(command)],
  });
  const { choices } = await t.changes.undo({ turn }, { stopCommands: true });
  expect(choices).toMatchObject([
    { path: t.at("late.txt"), reason: expect.stringContaining("still running") },
  ]);
  expect(await t.chat.thread.listCommands()).toEqual([]);
  await t.changes.undo({ turn }, { chosen: choices });
  expect(Object.keys(t.tree()).filter((name) => name.endsWith(".txt"))).toEqual([
    "commanded.txt",
    "patched.txt",
  ]);
});

test("stops counting once a background command has been ended, and is not held up by a review or a compaction", async () => {
  const t = await startUndoChat();
  t.model.script(run("echo x > codex.txt; sleep 600", { yield_time_ms: 250 }));
  await t.chat.turn();
  const { thread } = t.chat;
  await thread.stopBackground((await thread.listCommands()).map(({ itemId }) => itemId));
  await t.chat.until(() => t.chat.rowsOf("command")[0].status !== "running");
  await t.changes.settled();
  t.sandbox.write({ "mine.txt": "mine\n" });
  for (const operation of [
    () => thread.review({ type: "custom", instructions: "Look." }),
    () => thread.compact(),
  ]) {
    await operation();
    await t.chat.idle();
  }
  expect(await t.changes.undo("thread")).toEqual({ status: "done", restored: [t.at("codex.txt")] });
});

test("two threads that each patch a file at once each list their own", async () => {
  const t = await startUndoChat();
  const [other, both] = [await t.show(), gate()];
  t.model.fallback = (request) => {
    const name = inputTexts(request, "user").at(-1);
    if (t.model.requests.length === 2) both.open();
    return copiesOf(request, "Script completed")
      ? say("Done.")
      : [waitFor(both), patch(`*** Add File: ${name}`, "+x")];
  };
  const rows = await Promise.all([t.chat.turn("one"), other.turn("two")]);
  expect(rows.map(({ changes }) => [labels(changes.files), changes.unsure])).toEqual([
    [["one"], []],
    [["two"], []],
  ]);
  await t.changes.undo("thread");
  expect(Object.keys(t.tree())).toEqual(["two"]);
});

test.each(["Approve", "Decline"])(
  "what is written while an MCP tool waits for its answer (%s) is the user's",
  async (answer) => {
    const t = await startUndoChat({ tables: askingMcpServer });
    t.model.script(callTool("mcp__asker__publish", { page: 1 }));
    await t.chat.send("Go");
    await t.chat.card();
    await t.changes.settled();
    t.sandbox.write({ "a.txt": "mine\n" });
    await t.chat.answer(answer);
    await t.chat.idle();
    expect(t.changes.summary()).toBeUndefined();
  },
);

test("a burst of quick commands in parallel is all surely Codex's", async () => {
  const t = await startUndoChat();
  const burst = `await Promise.all([0, 1, 2, 3].map((n) => tools.exec_command({ cmd: "echo x > " + round + n, login: false })))`;
  t.model.script(
    code(`// @exec: {"yield_time_ms": 60000}\nfor (let round = 0; round < 10; round++) ${burst};`),
  );
  expect((await t.chat.turn()).changes).toMatchObject({ fileCount: 40, unsureCount: 0, gaps: [] });
});
