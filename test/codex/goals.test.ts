import { appendFileSync, existsSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { RESUME_MESSAGE } from "../../src/threads/turns/goal";
import { writeFiles } from "../support/sandbox.mjs";
import { callTool, copiesOf, gate, httpError, run, say } from "../support/scriptedModel.mjs";
import { killCodex, openSession, startChat } from "../support/session";

const objective = "Make every test pass";
const paused = { objective, status: "paused" };

/** The model has set a goal, and Codex has begun its first turn for it, which `hold` lets end. */
async function pursuing() {
  const window = await startChat();
  const { model, chat } = window;
  const hold = gate();
  model.script(callTool("goals__create_goal", { objective }), say("Set."), say(["Pursuing", hold]));
  await chat.send("Set a goal");
  await chat.until(() => chat.rowsOf("agent")[1]?.text);
  expect(chat.view.goal).toMatchObject({ objective, status: "active" });
  return { ...window, hold };
}

/** Asks Codex whether a turn is running or will follow: it starts one by itself for an active goal or its own queue. */
async function expectNoTurn(model, chat, requests = 3) {
  await chat.idle();
  const { connection } = await chat.session.server.connect();
  const threadId = chat.thread.status.id;
  const { goal } = await connection.request("thread/goal/get", { threadId });
  const { data: queue } = await connection.request("thread/queue/list", { threadId, limit: 1 });
  const { status } = (await connection.request("thread/read", { threadId })).thread;
  expect(goal?.status).not.toBe("active");
  expect(queue.length ? ["notLoaded"] : ["notLoaded", "idle", "systemError"]).toContain(status.type);
  expect([model.requests.length, chat.view.turn]).toEqual([requests, null]);
}

test.each(["Stop", "reload", "crash"])(
  "after a %s a goal is paused, and opening its thread starts nothing",
  async (end) => {
    const { model, sandbox, chat, session, close } = await pursuing();
    if (end === "Stop") await chat.thread.stop();
    if (end === "crash") await killCodex(session);
    if (end !== "reload") {
      await chat.until(() => chat.view.goal?.status === "paused");
      await expectNoTurn(model, chat);
    }
    await close();
    const again = await (await openSession(sandbox)).show(chat.key);
    await expectNoTurn(model, again);
    expect(again.view.goal).toMatchObject(paused);
  },
);

test("Resume goes on with the current context, once, and Clear ends the goal", async () => {
  const { model, sandbox, chat, close } = await pursuing();
  await close();
  const again = await (await openSession(sandbox)).show(chat.key);
  sandbox.write({ "AGENTS.md": "Never skip a test." });
  const hold = gate();
  model.script(say("Resumed."), say(["By itself", hold]));
  await Promise.all([again.thread.goal.resume(), again.thread.goal.resume()]);
  await again.until(() => again.rows.some(({ text }) => text === "By itself"));
  expect([RESUME_MESSAGE, "Never skip a test."].map((text) => copiesOf(model.last, text))).toEqual([1, 1]);

  await again.thread.goal.clear();
  hold.open();
  await again.idle();
  await expectNoTurn(model, again, 5);
  expect(again.view.goal).toBeNull();
});

test("opening a thread that another window has leaves its goal alone", async () => {
  const { model, sandbox, chat, hold } = await pursuing();
  const other = await (await openSession(sandbox)).show(chat.key);
  expect(other.view.unavailable.cause).toBe("elsewhere");
  expect(other.thread.status.busy).toBe(false);
  expect(other.rowsOf("turn").at(-1).problem).toBeUndefined();
  model.script(say(["Still", gate()]));
  hold.open();
  await chat.until(() => chat.rows.some(({ text }) => text === "Still"));
  expect(chat.view.goal.status).toBe("active");
});

test("a goal's next turn waits when the access changes, and its steps are not announced as finished", async () => {
  const { model, session, chat, hold } = await pursuing();
  const calls = [];
  session.threads.onAlert(({ about }) => calls.push(about));
  chat.hide();
  const last = gate();
  model.script(say(["Next", last]));
  hold.open();
  await chat.until(() => chat.rows.some(({ text }) => text === "Next"));
  expect(calls).toEqual([]);

  await chat.thread.setOptions({ access: "ask" });
  last.open();
  await chat.idle();
  await expectNoTurn(model, chat, 4);
  expect(chat.view.goal).toMatchObject(paused);
});

test("a goal that is resumed in the turn in which its access was narrowed goes on with the new access", async () => {
  const { model, sandbox, chat, hold } = await pursuing();
  await chat.thread.setOptions({ access: "ask" });
  await chat.thread.goal.resume();
  model.script(say("Resumed."), run("touch made"), say(["By itself", gate()]));
  hold.open();
  await chat.until(() => chat.rows.some(({ text }) => text === "By itself"));
  expect(existsSync(path.join(sandbox.workspace, "made"))).toBe(false);
});

test("a goal that is set after the access was narrowed in its turn is paused", async () => {
  const { model, chat } = await startChat();
  const [narrowed, last] = [gate(), gate()];
  model.script(() => narrowed.then(() => callTool("goals__create_goal", { objective })), say(["Set", last]));
  await chat.send("Set a goal");
  await expect.poll(() => model.requests).toHaveLength(1);
  await chat.thread.setOptions({ access: "ask" });
  narrowed.open();
  await chat.until(() => chat.view.goal?.status === "paused");
  last.open();
  await chat.idle();
  await expectNoTurn(model, chat, 2);
});

test("a new rule in the config ends a goal's run, and says so", async () => {
  const { model, sandbox, chat, hold } = await pursuing();
  appendFileSync(
    path.join(sandbox.codexHome, "config.toml"),
    "[sandbox_workspace_write]\nexclude_slash_tmp = true",
  );
  model.script(say(["Next", gate()]));
  hold.open();
  await chat.until(() => chat.view.goal.status === "paused" && !chat.view.turn);
  const notes = [...chat.rowsOf("note"), ...chat.view.remarks].filter(({ icon }) => icon === "warning");
  expect(notes).toMatchObject([{ text: expect.stringContaining("The access has changed") }]);
});

test("a goal stays paused while a hook blocks Resume, and goes on when that is tried again", async () => {
  const { model, sandbox, session, chat } = await pursuing();
  await chat.thread.stop();
  await chat.idle();
  const hooks = [{ type: "command", command: "[ -e allowed ] || { echo No >&2; exit 2; }" }];
  writeFiles(sandbox.codexHome, {
    "hooks.json": JSON.stringify({ hooks: { UserPromptSubmit: [{ hooks }] } }),
  });
  await session.hooks.refresh();
  await session.hooks.trust(session.hooks.view[0].id);
  await chat.thread.goal.resume();
  await chat.idle();
  await expectNoTurn(model, chat);
  expect(chat.view).toMatchObject({ goal: paused, outbox: [{ state: "held" }] });

  sandbox.write({ allowed: "" });
  model.script(say("Resumed."), say(["By itself", gate()]));
  await chat.thread.goal.resume();
  await chat.until(() => chat.rows.some(({ text }) => text === "By itself"));
  expect([copiesOf(model.last, RESUME_MESSAGE), chat.view.outbox]).toEqual([1, []]);
});

test.each([
  ["is met", "finished", (model) => model.script(callTool("goals__update_goal", { status: "complete" }))],
  ["runs out of tokens", "goalHalted", (model, setGoal) => setGoal({ tokenBudget: 1 })],
])("a goal that %s out of sight is announced as %s", async (_, about, end) => {
  const { model, session, chat, hold } = await pursuing();
  const calls = [];
  session.threads.onAlert((call) => calls.push(call.about));
  chat.hide();
  const { connection } = await session.server.connect();
  await end(model, (change) =>
    connection.send("thread/goal/set", { threadId: chat.thread.status.id, ...change }),
  );
  hold.open();
  await expect.poll(() => calls).toEqual([about]);
});

test("a goal does not go on after a failed turn", async () => {
  const { model, chat, hold } = await pursuing();
  model.script(httpError(400, { message: "No." }));
  hold.open();
  await chat.until(() => chat.view.goal.status !== "active");
  await expectNoTurn(model, chat, 4);
});

test("messages that another client left in Codex's queue wait for the user's own", async () => {
  const { model, sandbox, chat, session, close } = await startChat();
  model.script(say(["Half", gate()]));
  await chat.send("Go");
  await chat.until(() => chat.rowsOf("agent").length);
  const { connection } = await session.server.connect();
  await connection.send("thread/queue/add", {
    threadId: chat.thread.status.id,
    clientUserMessageId: "theirs",
    input: [{ type: "text", text: "Left behind", text_elements: [] }],
  });
  await killCodex(session);
  await close();

  const again = await (await openSession(sandbox)).show(chat.key);
  await expectNoTurn(model, again, 1);
  expect(again.view.remarks).toMatchObject([{ text: expect.stringContaining("has queued messages") }]);
  await again.send("Mine");
  await expect.poll(() => ["Left behind", "Mine"].map((text) => copiesOf(model.last, text))).toEqual([1, 1]);
});
