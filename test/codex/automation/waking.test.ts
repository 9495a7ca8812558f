import { expect, test } from "vitest";
import { openAutomated, startAutomated } from "../../support/automation";
import { expectCopies } from "../../support/modelView";
import { callTool, gate, httpError, remark, run, say } from "../../support/scriptedModel.mjs";
import { scriptedSandbox } from "../../support/server";
import { killCodex } from "../../support/session";
import { userServer } from "../../support/userServer";
import { advance, HOUR, limitUntil, MINUTE, storedWakes, typed, woken } from "../../support/waking";

const untrusted = (text) => /<untrusted_(\w+) .*\n([^]*)\n<\/untrusted_\1>/.exec(text)[2];

test("a thread continues once when its limit resets, and not again if it meets another", async () => {
  const first = await startAutomated();
  const { model, sandbox, chat } = first;
  model.fallback = limitUntil(Date.now() + HOUR);
  await chat.turn();
  await Promise.all([1, 2].map(() => first.automation.waking.continueAfterLimit(chat.thread)));
  // An attempt by hand that meets a limit too only moves the time.
  model.fallback = limitUntil(Date.now() + 3 * HOUR);
  await chat.turn();
  await first.session.tasks.settled();
  await first.close();

  const window = await openAutomated(sandbox);
  await advance(window, 3 * HOUR - MINUTE);
  expect([model.requests.length, window.session.server.status.state]).toEqual([2, "stopped"]);
  await advance(window, 2 * MINUTE);
  const again = await window.show(chat.key);
  await woken(model, again, 3);
  expect(again.rowsOf("user").at(-1)).toMatchObject({ text: "Continue.", trigger: { kind: "limit" } });
  await advance(window, 0);
  expect(storedWakes(window)).toEqual([]);
});

test("a goal that the limit halted goes on, and continuing by hand ends the wait", async () => {
  const window = await startAutomated();
  const { model, chat, automation } = window;
  const limit = limitUntil(Date.now() + HOUR);
  model.script(limit);
  await chat.turn();
  await automation.waking.continueAfterLimit(chat.thread);
  await chat.turn();
  await expect.poll(() => storedWakes(window)).toEqual([]);

  model.script(callTool("goals__create_goal", { objective: "Pass" }), say("Set."), limit);
  await chat.send("Set a goal");
  await chat.until(() => chat.rowsOf("turn")[3]);
  await automation.waking.continueAfterLimit(chat.thread);
  chat.hide();
  await window.session.threads.close(chat.thread);
  const hold = gate();
  model.script(say(["Resumed", hold]));
  await advance(window, HOUR + MINUTE);
  const again = await window.show(chat.key);
  await again.until(() => again.view.goal?.status === "active");
  expect(again.rowsOf("user").at(-1).trigger.kind).toBe("limit");
});

/** The command prints, waits for the file `go`, prints a lot more and fails. */
async function withCommand(started) {
  const window = started ?? (await startAutomated());
  const { model, chat, automation } = window;
  const script =
    "echo FIRST; until [ -e go ]; do sleep 0.05; done; seq 20000; printf '\\033[31mLAST\\033[0m'; exit 3";
  model.script(run(script, { yield_time_ms: 250 }), say("Started."));
  await chat.turn();
  const { id } = await chat.until(() => chat.view.background[0]);
  await Promise.all([1, 2].map(() => automation.waking.tellWhenEnded(chat.thread, id)));
  return window;
}

test("Codex is told a command's exit code and last output, as data", async () => {
  const { model, sandbox, chat } = await withCommand();
  sandbox.write({ go: "" });
  const text = await woken(model, chat, 3);
  expect(text).toContain("ended with exit code 3.");
  expect(untrusted(text)).toMatch(
    /^\$ echo FIRST.*\n\(Earlier lines are left out\.\)\n[^]{11000,12000}\n20000\nLAST\n\nExit code: 3$/,
  );
  expect(chat.rowsOf("user").at(-1).trigger.kind).toBe("command");
});

test("a command that the user ends starts no turn", async () => {
  const window = await withCommand();
  await window.chat.thread.stopBackground();
  await advance(window, 0);
  expect([storedWakes(window), window.model.requests.length]).toEqual([[], 2]);
});

test.each(["reload", "crash", "restart"])("after a %s, a command is said to be cut off", async (end) => {
  let window = await withCommand();
  const { model, sandbox, chat, session } = window;
  if (end === "crash") await killCodex(session);
  if (end === "restart") await session.server.restart();
  if (end === "reload") window = await window.close().then(() => openAutomated(sandbox));
  await expect.poll(() => model.requests.length).toBe(3);
  const text = await woken(model, await window.show(chat.key), 3);
  expect(text).toContain("was cut off when its window closed or Codex stopped, and has no exit code.");
  expect(text).not.toMatch(/exit code -?\d/);
});

test("on the user's own server a command outlives a reload in mid-turn, and its real exit code is told", async () => {
  const { model, sandbox } = await scriptedSandbox();
  const { url, token } = await userServer(sandbox);
  const attach = () =>
    openAutomated(sandbox, { server: { transport: "attach", serverUrl: url }, attachToken: token });
  const first = await attach();
  const { chat } = await withCommand({ ...first, model, chat: await first.show() });
  const rest = gate();
  model.script(say(["Working", rest]));
  await chat.send("Meanwhile");
  await chat.until(() => chat.rowsOf("agent")[1]?.text);
  await first.close();
  const window = await attach();
  await advance(window, 0);
  expect(storedWakes(window)).toMatchObject([{ text: "" }]);
  sandbox.write({ go: "" });
  rest.open();
  expect(await woken(model, await window.show(chat.key), 4)).toContain("ended with exit code 3.");
});

/** Another thread is at work until `finish` opens, and the first waits for it. */
async function withOther(...answer) {
  const window = await startAutomated();
  const { model, chat, automation } = window;
  const [other, finish] = [await window.show(), gate()];
  model.script([remark(["COMMENTARY", finish]), ...answer]);
  await other.send("Find the bug");
  await other.until(() => other.rowsOf("agent")[0]?.text);
  expect(automation.waking.atWorkBeside(chat.thread)).toEqual([other.thread]);
  await automation.waking.sendAfter(chat.thread, typed("FIX IT"), other.key);
  return { ...window, other, finish };
}

test("a message gets the other thread's answer, bounded and as data", async () => {
  const answer = say(`START ${"word ".repeat(20_000)}END`, { phase: "final_answer" });
  const { model, chat, finish } = await withOther(answer);
  finish.open();
  const text = await woken(model, chat, 2);
  expect(untrusted(text)).toMatch(
    /^START .{19994}\n\(The middle of the answer is left out\.\)\n.{19997}END$/,
  );
  expectCopies(model.last, { "FIX IT": 1, COMMENTARY: 0 });
  expect(chat.rowsOf("user")[0].trigger).toEqual({ kind: "thread", label: "“Find the bug” finished" });
});

test("it waits on through a reload, a failure and a Stop of the other thread, and says so", async () => {
  const first = await withOther();
  const { model, sandbox, chat } = first;
  await first.close();
  const window = await openAutomated(sandbox);
  const setback = () => window.automation.waking.view(chat.key)[0].awaits.setback;
  await expect.poll(setback).toBe("It was cut off.");

  const other = await window.show(first.other.key);
  model.script(httpError(400, { message: "No" }), say(["Thinking", gate()]), say("ANSWER"));
  await other.turn();
  await expect.poll(setback).toBe("Its turn failed.");
  await other.send("Again");
  await expect.poll(() => [setback(), model.requests.length]).toEqual([undefined, 3]);
  await other.thread.stop();
  await expect.poll(setback).toBe("It was stopped.");
  await other.turn();
  expect(untrusted(await woken(model, await window.show(chat.key), 5))).toBe("ANSWER");
});

test("the other thread has finished only when its check has passed", async () => {
  const { model, chat, other, finish, automation } = await withOther(run("touch broken"));
  await automation.checks.set(other.thread, "test -e mended");
  model.script(say("TOO EARLY"), run("touch mended"), say("MENDED"));
  finish.open();
  await chat.until(() => chat.rowsOf("turn")[0]);
  expect(untrusted(await woken(model, chat, 5))).toBe("TOO EARLY\n\nMENDED");
});

test("it waits for the user once the other thread is deleted", async () => {
  const { model, chat, other, session, automation } = await withOther();
  const wake = () => automation.waking.view(chat.key)[0];
  await other.thread.stop();
  await other.idle();
  await session.threads.archive(other.thread);
  await expect.poll(() => wake().awaits.setback).toBe("It was archived.");
  await session.threads.delete(other.thread);
  await expect.poll(() => wake().held).toBe("The thread that it waited for was deleted.");
  await automation.waking.sendNow(wake().id);
  expect(await woken(model, chat, 2)).not.toContain("untrusted_");
});

test("two threads that wait for each other both go on", async () => {
  const { model, chat, other, finish, automation } = await withOther();
  model.script(say(["Working", finish]));
  await chat.send("Work too");
  await automation.waking.sendAfter(other.thread, typed("REVIEW IT"), chat.key);
  await expect(automation.waking.sendAfter(chat.thread, typed("Me"), chat.key)).rejects.toThrow("itself");
  finish.open();
  await expect.poll(() => [chat, other].map((each) => each.rowsOf("turn").length)).toEqual([2, 2]);
  expect([chat, other].map((each) => each.rowsOf("user")[1].text)).toEqual(["FIX IT", "REVIEW IT"]);
});
