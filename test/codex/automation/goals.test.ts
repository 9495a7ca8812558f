import { existsSync, writeFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { openAutomated, startAutomated } from "../../support/automation";
import {
  callTool,
  copiesOf,
  gate,
  httpError,
  patch,
  run,
  runEscalated,
  say,
} from "../../support/scriptedModel.mjs";
import { startRepository, textIn } from "../../support/worktrees";

const objective = "Make every test pass";
const unlimited = { objective, tokenBudget: null };
const met = callTool("goals__update_goal", { status: "complete" });

const ended = (chat, status) => chat.until(() => chat.view.goal?.status === status && !chat.view.turn);
const said = (chat, words) => chat.until(() => chat.rows.some(({ text }) => text === words));
const starters = (chat) =>
  chat.rows.flatMap((row) => row.trigger?.label ?? (row.icon === "target" ? row.text : []));

function alertsOf(session) {
  const alerts = [];
  session.threads.onAlert(({ about }) => alerts.push(about));
  return alerts;
}

test("a goal is a worktree thread's first message, and each of its turns is an ordinary one", async () => {
  const { model, sandbox, workspace, newWorktree, close } = await startRepository({
    "AGENTS.md": "Use tabs.",
  });
  const { chat, root, write } = await newWorktree();
  const [edited, told] = [gate(), gate()];
  model.script(say(["Begun", edited]), say(["No tool", told]), say("Noted"));
  model.script(patch("*** Add File: made.txt", "+made"), runEscalated("touch asked"), met, say("Done"));
  chat.thread.goal.start({ objective, tokenBudget: 50_000 });
  await said(chat, "Begun");
  expect([objective, "Use tabs."].map((text) => copiesOf(model.last, text))).toEqual([1, 1]);

  write({ "AGENTS.md": "Never skip a test." });
  const { connection } = await chat.session.server.connect();
  const request = connection.request.bind(connection);
  connection.request = (name, params) =>
    request(name, params).finally(() => params?.toolOutput && told.open());
  edited.open();
  await chat.card();
  expect(copiesOf(model.requests[2], "Never skip a test.")).toBe(1);
  expect(existsSync(path.join(root, "asked"))).toBe(false);
  await chat.answer("Decline");
  await ended(chat, "complete");
  await chat.idle();
  expect(chat.view.goal).toMatchObject({ objective, tokenBudget: 50_000 });
  expect([textIn(root, "made.txt"), existsSync(path.join(workspace, "made.txt"))]).toEqual(["made\n", false]);
  await chat.thread.changes.undo({ turn: chat.rowsOf("turn").at(-1).turnId });
  expect(existsSync(path.join(root, "made.txt"))).toBe(false);

  await close();
  const again = await (await openAutomated(sandbox)).show(chat.key);
  const next = "Continuing with the goal";
  expect(starters(again)).toEqual(["Goal, with a budget of 50k tokens", next, next]);
  expect(again.view.goal.status).toBe("complete");
});

test("a spent budget can be raised, Pause lets the turn end, and the next goal counts from nothing", async () => {
  const { model, chat } = await startAutomated();
  const { goal } = chat.thread;
  await chat.thread.setOptions({ access: "ask" });
  const set = chat.until(() => goal.current).then(() => goal.edit({ objective, tokenBudget: 1000 }));
  model.script(say(["Set", set]), run("touch made"), say("Refused"));
  goal.start({ objective: "A draft", tokenBudget: null });
  await ended(chat, "budgetLimited");
  expect(existsSync(path.join(chat.thread.checkout.root, "made"))).toBe(false);
  await expect(goal.resume()).rejects.toThrow("Choose Edit to raise it");

  const { tokensUsed } = goal.current;
  await goal.edit({ objective: "Make one test pass", tokenBudget: 9000 });
  expect(goal.current).toMatchObject({ status: "paused", tokensUsed });
  const hold = gate();
  model.reset();
  model.script(say("Resumed"), say(["By itself", hold]));
  await goal.resume();
  await said(chat, "By itself");
  expect(copiesOf(model.last, "Token budget: 9000")).toBe(1);
  await goal.pause();
  hold.open();
  await ended(chat, "paused");
  expect([model.requests.length, chat.rowsOf("turn").at(-1).status]).toEqual([2, "done"]);

  model.script(say(["Another", gate()]));
  goal.start(unlimited);
  await said(chat, "Another");
  await goal.pause();
  expect(goal.current).toMatchObject({ ...unlimited, tokensUsed: 0 });
});

test("a goal whose turns do nothing is paused, says why after a reload, and calls the user", async () => {
  const { model, sandbox, session, chat, close } = await startAutomated();
  const alerts = alertsOf(session);
  const paused = chat.until(() => chat.view.goal?.status === "paused");
  model.script(say("Begun"), ...[1, 2, 3].map(() => say("Still thinking")), say(["One more", paused]));
  chat.thread.goal.start(unlimited);
  chat.hide();
  await expect.poll(() => alerts[0]).toBe("goalHalted");
  await chat.idle();
  expect(model.requests.length).toBeLessThanOrEqual(5);
  await close();

  const window = await openAutomated(sandbox);
  expect(window.session.threads.activity).toEqual({ [chat.key]: "unfinished" });
  const again = await window.show(chat.key);
  expect(again.view.goal).toMatchObject({ status: "paused", reason: expect.stringContaining("ran no tool") });

  model.reset();
  const look = [run("date +%N"), say("Not yet")];
  model.script(...look, ...look, ...look, ...look, say(["One more", gate()]));
  await again.thread.goal.resume();
  await again.until(() => again.view.goal.reason?.includes("nothing new"));
  expect(again.rowsOf("command")).toHaveLength(4);
});

test("a goal that a usage limit has halted goes on with the message that waited for the reset", async () => {
  const { model, chat } = await startAutomated();
  const set = chat.until(() => chat.view.goal);
  model.script(say(["Begun", set]), httpError(429, { type: "usage_limit_reached" }));
  chat.thread.goal.start(unlimited);
  await ended(chat, "usageLimited");
  model.script(say("Resumed"), say(["By itself", gate()]));
  chat.thread.submit({ text: "Continue.", origin: "automation", trigger: { kind: "limit", label: "Reset" } });
  await said(chat, "By itself");
  expect(chat.view.goal.status).toBe("active");
});

test("a thread that cannot pursue a goal says why, and sends nothing", async () => {
  const { model, sandbox, session, show, chat } = await startAutomated();
  const config = textIn(sandbox.codexHome, "config.toml").replace("[features]", "$&\ngoals = false");
  writeFileSync(path.join(sandbox.codexHome, "config.toml"), config);
  await session.readAccessRules();
  expect(() => chat.thread.goal.start(unlimited)).toThrow("Goals are off in your Codex config");
  const lean = await show();
  await lean.thread.setOptions({ profile: "lean" });
  expect(() => lean.thread.goal.start(unlimited)).toThrow("The lean prompt");
  expect([model.requests, chat.view.outbox, lean.view.outbox]).toEqual([[], [], []]);
});

test("a goal that waits in the queue outlives a reload, and a message in plan mode pauses it", async () => {
  const { model, sandbox, chat, close } = await startAutomated();
  model.script(say(["Busy", gate()]));
  await chat.send("Go");
  await said(chat, "Busy");
  chat.thread.goal.start({ objective, tokenBudget: 5000 });
  await chat.thread.queue.settled();
  await close();

  const again = await (await openAutomated(sandbox)).show(chat.key);
  expect(again.view.goal).toBeNull();
  const hold = gate();
  model.script(say(["Begun", hold]));
  await again.retry();
  await said(again, "Begun");
  expect(again.view.goal).toMatchObject({ objective, tokenBudget: 5000, status: "active" });

  await again.thread.setOptions({ plan: true });
  await again.send("Plan it first");
  hold.open();
  await ended(again, "paused");
  expect(again.view.goal.reason).toContain("plan mode");
  await expect(again.thread.goal.resume()).rejects.toThrow("plan mode");
});
