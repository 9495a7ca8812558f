import { existsSync, readdirSync, readFileSync, truncateSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { ThreadStore } from "../../src/threads";
import {
  copiesOf,
  gate,
  inputTexts,
  patch,
  run,
  runEscalated,
  say,
  think,
} from "../support/scriptedModel.mjs";
import { openSession, startChat } from "../support/session";

test("a turn streams reasoning, a command, a patch and a reply", async () => {
  const { chat, model, sandbox } = await startChat({ files: { "a.txt": "one\n" } });
  const rest = gate();
  model.script(
    [think("Look first"), run("echo 'out put'; exit 3")],
    patch("*** Update File: a.txt", "@@", "-one", "+two"),
    say(["Half, ", rest, "whole."]),
  );
  await chat.send("Change it");
  await chat.until(() => chat.rowsOf("agent")[0]?.text === "Half, ");
  rest.open();
  await chat.idle();

  expect(chat.rows).toMatchObject([
    { kind: "user", text: "Change it" },
    { kind: "reasoning", text: "Look first" },
    { kind: "command", command: "echo 'out put'; exit 3", text: "out put\n", exitCode: 3, status: "failed" },
    { kind: "fileChange", files: [{ label: "a.txt", added: 1, removed: 1 }], status: "done" },
    { kind: "agent", text: "Half, whole.", status: "done" },
    { kind: "turn", status: "done", stats: { inputTokens: 3600, cachedTokens: 2700, outputTokens: 120 } },
  ]);
  expect(readFileSync(path.join(sandbox.workspace, "a.txt"), "utf8")).toBe("two\n");
  expect(chat.view).toMatchObject({ title: "Change it", contextUsage: { used: 1240 } });
});

test("a new window reads the same rows and figures, and carries on in the thread", async () => {
  const { chat, model, sandbox, close } = await startChat({ files: { "SOUL.md": "Be terse." } });
  model.script(run("echo hi"), say("First reply"));
  await chat.turn("First");
  const before = chat.rows;
  await close();

  const again = await (await openSession(sandbox)).show(chat.key);
  expect(again.rows).toEqual(before);
  expect(again.rows[0].synced.changes).toMatchObject([{ label: "SOUL.md", change: "new" }]);
  await again.turn("Second");
  expect(["First reply", "Second", "Be terse."].map((text) => copiesOf(model.last, text))).toEqual([1, 1, 1]);
});

test("a thread with no turn reads as empty, and the folder is not trusted before the first message", async () => {
  const { chat, sandbox, close } = await startChat({ files: { ".codex/config.toml": "" } });
  const trusted = () =>
    readFileSync(path.join(sandbox.codexHome, "config.toml"), "utf8").includes("trust_level");
  await close();
  expect(trusted()).toBe(false);

  const again = await (await openSession(sandbox)).show(chat.key);
  expect(again.view).toMatchObject({ unavailable: null, loading: false, started: false });
  expect(again.rows).toEqual([]);
  await again.turn();
  expect(trusted()).toBe(true);
});

test("Stop ends the turn's commands, and leaves an earlier turn's running", async () => {
  const { chat, model } = await startChat();
  model.script(run("sleep 300", { yield_time_ms: 250 }), say("Started"));
  await chat.turn();
  await chat.until(() => chat.view.background.length);

  model.script(run("echo begun; sleep 301", { yield_time_ms: 30_000 }));
  await chat.send("Again");
  await chat.until(() => chat.rowsOf("command").length === 2);
  await expect.poll(async () => (await chat.thread.listCommands()).length).toBe(2);
  await chat.thread.stop();
  await chat.idle();

  expect(chat.rows.at(-1)).toMatchObject({ kind: "turn", status: "stopped" });
  expect((await chat.thread.listCommands()).map(({ command }) => command)).toEqual(["sleep 300"]);
  await chat.thread.stopBackground([chat.view.background[0].id]);
  expect(chat.view.background).toEqual([]);
  await expect.poll(() => chat.rowsOf("command").map(({ status }) => status)).toEqual(["stopped", "stopped"]);
});

test("a command that was killed reads as stopped and keeps its exit code, and one that fails as failed", async () => {
  const { chat, model } = await startChat();
  model.script(run("sh -c 'kill -9 $$'; exit $?"), run("exit 3"), say("Done"));
  await chat.turn();
  expect(chat.rowsOf("command")).toMatchObject([
    { status: "stopped", exitCode: 137 },
    { status: "failed", exitCode: 3 },
  ]);
});

test("an approved command runs, and a declined one does not and tells the model why", async () => {
  const { chat, model, sandbox } = await startChat();
  model.script(runEscalated("touch yes", "To make a file."), runEscalated("touch no"), say("Done"));
  await chat.send("Go");
  expect(await chat.card()).toMatchObject({
    command: "touch yes",
    reason: "To make a file.",
    facts: ["In the folder workspace"],
  });
  await chat.answer("Approve");
  await chat.answer("Decline", { reason: "Use the other folder" });
  await chat.idle();

  expect(["yes", "no"].map((name) => existsSync(path.join(sandbox.workspace, name)))).toEqual([true, false]);
  expect(model.requests).toHaveLength(3);
  expect(inputTexts(model.last, "user")).toContain("Use the other folder");
});

test.each([
  ["", undefined],
  ['model_reasoning_summary = "none"', undefined],
  ['model_reasoning_summary = "detailed"', "detailed"],
])("with the config %j a custom provider is asked for the reasoning summary %s", async (config, summary) => {
  const { chat, model } = await startChat({ config });
  await chat.turn();
  expect(model.last.reasoning.summary).toBe(summary);
});

test("citation markers never show, not even half of one", async () => {
  const { chat, model } = await startChat();
  const rest = gate();
  model.script(say(["It is so.\ue200cite\ue202turn0", rest, "search0\ue201 Next."]));
  await chat.send("Go");
  expect(await chat.until(() => chat.rowsOf("agent")[0]?.text)).toBe("It is so.");
  rest.open();
  await chat.idle();
  expect(chat.rowsOf("agent")).toMatchObject([{ text: "It is so. Next." }]);
});

test("one model's own usage limit stands beside the account's", async () => {
  const { chat, model, session } = await startChat();
  const withLimit = (id, percent) => ({
    play: ({ response }) => response.setHeader(`x-${id}-primary-used-percent`, percent),
  });
  model.script([withLimit("codex", "95"), say("One")], [withLimit("codex-fast", "1"), say("Two")]);
  await chat.turn();
  await chat.turn();
  expect(session.account.limits).toMatchObject([
    { name: undefined, usedPercent: 95 },
    { name: "codex_fast", usedPercent: 1 },
  ]);
});

test("an MCP server that cannot start is named", async () => {
  const { chat, session } = await startChat({ tables: '[mcp_servers.gone]\ncommand = "no-such-program"' });
  await chat.turn();
  await expect
    .poll(() => session.notices.all)
    .toEqual([{ text: expect.stringContaining("“gone” is not available"), blocking: false }]);
});

test("a thread whose file a kill left empty at its first turn starts again", async () => {
  const { chat, model, sandbox, session, close } = await startChat();
  await chat.turn("Lost");
  await close();
  const sessions = path.join(sandbox.codexHome, "sessions");
  truncateSync(
    path.join(
      sessions,
      readdirSync(sessions, { recursive: true }).find((name) => name.endsWith(".jsonl")),
    ),
  );
  const record = await new ThreadStore(session.store).threadRecord(chat.key);
  await record.update(() => ({ started: undefined }));
  await (await (await openSession(sandbox)).show(chat.key)).turn("Again");
  expect([model.requests.length, copiesOf(model.last, "Again"), copiesOf(model.last, "Lost")]).toEqual([
    2, 1, 0,
  ]);
});
