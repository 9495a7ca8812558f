import { existsSync } from "node:fs";
import path from "node:path";
import { setImmediate as nextTick } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { CHECK_INTERVAL_MS } from "../../src/session/liveness";
import { IDLE_MS } from "../../src/session/openThreads";
import { copiesOf, gate, runEscalated, say } from "../support/scriptedModel.mjs";
import { killCodex, openSession, startChat } from "../support/session";

const skill = "---\nname: extra\ndescription: From another root\n---\nSteps";

test.each(["stdio", "websocket"])(
  "killed in a stream or an approval over %s, the thread comes back",
  async (transport) => {
    const { chat, model, session, sandbox } = await startChat({
      files: { "tools/extra/SKILL.md": skill },
      settings: { skillRoots: ["tools"], profile: "lean" },
      server: { transport },
    });
    model.script(say(["Half", gate()]), runEscalated("touch never"));
    await chat.send("First");
    await chat.until(() => chat.rowsOf("agent")[0]?.text);
    chat.thread.draft.setText("Still typing");
    await killCodex(session);
    expect(chat.rows.slice(1)).toMatchObject([
      { text: "Half", status: "stopped" },
      { kind: "turn", status: "stopped" },
    ]);
    await chat.until(() => chat.thread.status.loaded);

    chat.thread.submit({ text: "Second", origin: "user" });
    const card = await chat.card();
    await killCodex(session);
    expect(chat.view).toMatchObject({ requests: [], turn: null });
    expect(await chat.answer("Approve", { card })).toBe(false);
    expect(chat.thread.draft.text).toBe("Still typing");

    await chat.turn("Third");
    expect(
      ["First", "Second", "Third", "From another root"].map((text) => copiesOf(model.last, text)),
    ).toEqual([1, 1, 1, 1]);
    expect(JSON.stringify(model.last)).not.toContain("spawn_agent");
    expect(existsSync(path.join(sandbox.workspace, "never"))).toBe(false);
  },
);

test("a thread out of sight calls when its message is held, or its server dies", async () => {
  const { chat, model, session } = await startChat();
  const calls = [];
  session.threads.onAlert(({ about }) => calls.push(about));
  chat.hide();
  chat.thread.draft.attach({ kind: "file", label: "missing", path: path.join(session.folder, "missing") });
  await chat.send("Held");
  model.script(say(["Half", gate()]));
  await chat.send("Killed");
  await chat.until(() => chat.rowsOf("agent").length);
  await killCodex(session);
  expect([calls, session.threads.activity]).toEqual([["failed", "cutOff"], { [chat.key]: "unfinished" }]);
});

test("a thread that is written to before it is shown has its history, and a new one keeps its options", async () => {
  const { chat, session, show } = await startChat();
  await chat.turn("Earlier");
  const empty = await show();
  await empty.thread.setOptions({ access: "ask" });
  for (const each of [chat, empty]) {
    each.hide();
    await session.threads.close(each.thread);
  }
  await session.threads.use(chat.key, (thread) => thread.submit({ text: "Later", origin: "user" }).started);
  const again = await show(chat.key);
  await again.idle();
  expect(again.rowsOf("user").map(({ text }) => text)).toEqual(["Earlier", "Later"]);
  expect((await show(empty.key)).view.options.access).toBe("ask");
});

test("a thread that another window writes is read-only until that lets go, and both drafts are kept", async () => {
  const { chat, sandbox, model, close } = await startChat();
  await chat.turn("Mine");
  const other = await openSession(sandbox);
  const second = await other.show(chat.key);
  expect(second.view.unavailable.cause).toBe("elsewhere");
  expect(second.rowsOf("user")).toMatchObject([{ text: "Mine" }]);
  await (await other.show(await second.thread.fork())).turn("In a fork");
  await chat.turn("Still mine");

  chat.thread.draft.setText("Left");
  second.thread.draft.setText("Right");
  await close();
  await second.thread.reconnect();
  await second.thread.submit({ text: "Now mine", origin: "user" }).finished;
  await second.idle();
  expect(second.rowsOf("user").map(({ text }) => text)).toEqual(["Mine", "Still mine", "Now mine"]);
  expect(copiesOf(model.last, "In a fork")).toBe(0);
  await other.close();
  const { text } = (await (await openSession(sandbox)).show(chat.key)).thread.draft;
  expect(text.split("\n\n").sort()).toEqual(["Left", "Right"]);
});

test("threads out of sight are unloaded, which frees them, and then so is the server", async () => {
  const { chat, session, show, sandbox, clock } = await startChat();
  await chat.turn();
  const { connection } = await session.server.connect();
  const keys = [];
  for (let count = 0; count < 50; count++) keys.push(await chat.thread.fork());
  for (const key of keys) (await show(key)).hide();
  await expect
    .poll(async () => (await connection.rpc.sendRequest("thread/loaded/list", {})).data.length)
    .toBeLessThanOrEqual(4);
  expect(session.threads.all).toHaveLength(4);
  expect((await (await openSession(sandbox)).show(keys[0])).view.unavailable).toBeNull();

  chat.hide();
  clock.advance(IDLE_MS.thread);
  expect([session.threads.all, session.server.status.state]).toEqual([[], "ready"]);
  clock.advance(IDLE_MS.server);
  await expect.poll(() => session.server.status.state).toBe("stopped");
  await (await show(chat.key)).turn();
});

test("Codex counts as hung when a cheap request goes unanswered, and never for its silence", async () => {
  const { chat, model, session, clock } = await startChat();
  model.script(say(["Half", gate()]));
  await chat.send("Go");
  await chat.until(() => chat.rowsOf("agent").length);
  const { connection } = await session.server.connect();
  const request = vi.spyOn(connection, "request");
  for (let count = 0; count < 3; count++) {
    clock.advance(CHECK_INTERVAL_MS);
    await Promise.all(request.mock.results.map(({ value }) => value));
    await nextTick();
  }
  expect(chat.view.turn.unanswered).toBe(false);

  process.kill(session.server.pid, "SIGSTOP");
  clock.advance(CHECK_INTERVAL_MS);
  expect(chat.view.turn.unanswered).toBe(false);
  clock.advance(CHECK_INTERVAL_MS);
  expect(chat.view.turn.unanswered).toBe(true);
  process.kill(session.server.pid, "SIGCONT");
  await expect.poll(() => chat.view.turn.unanswered).toBe(false);

  await chat.thread.stop();
  await expect.poll(() => clock.timersDueWithin(CHECK_INTERVAL_MS)).toBe(0);
});
