import { readFileSync } from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { GATED, IS_FIXED, startChecked, write } from "../../support/checks";
import { callTool, failStream, gate, inputTexts, run, say, waitFor } from "../../support/scriptedModel.mjs";
import { holdRequest, killCodex } from "../../support/session";
import { advance, limitUntil, typed, woken } from "../../support/waking";

const STORM_ROUNDS = Number(process.env.STORM_ROUNDS ?? 8);

test("a goal that ends between two of its turns is announced once, and a crash there is no success", async () => {
  const { model, chat, session, check, endings, over } = await startChecked(undefined);
  const { thread } = chat;
  // In plan mode Codex starts no turn for an active goal, which holds that moment open.
  await thread.setOptions({ plan: true });
  const { connection } = await session.server.connect();
  async function between(act) {
    const goal = () => ({ threadId: thread.status.id, objective: "Go on", status: "active" });
    model.script(async () => (await connection.request("thread/goal/set", goal()), say("Begun")));
    await thread.goal.clear();
    await chat.turn();
    await act();
    await over();
    return endings.splice(0);
  }

  expect(await between(() => thread.stop())).toEqual(["stopped"]);
  expect(await between(() => thread.goal.clear())).toEqual(["stopped"]);
  expect(await between(() => thread.setOptions({ access: "ask" }))).toEqual(["goalHalted"]);
  await check.set("true");
  expect(await between(() => thread.stop())).toEqual(["stopped"]);
  expect(await between(() => killCodex(session))).toEqual(["goalHalted"]);
});

test("Stop is the ending before a turn has begun, and when the turn completes ahead of the interrupt", async () => {
  const { model, chat, session, check, endings, over } = await startChecked(undefined);
  chat.thread.submit({ text: "Never mind.", origin: "user" });
  await chat.thread.stop();
  expect(endings.splice(0)).toEqual(["stopped"]);

  const rest = gate();
  model.script(run("echo wrong > a.txt"), say(["Nearly", rest]));
  await check.set(IS_FIXED);
  await chat.send("Fix it.");
  await chat.until(() => chat.rowsOf("agent")[0]);
  const interrupt = await holdRequest(session, "turn/interrupt");
  const stopped = chat.thread.stop();
  await interrupt.reached;
  rest.open();
  await over();
  interrupt.open();
  await stopped;
  expect(endings).toEqual(["stopped"]);
});

test("a failure stands through a usage limit, and a command that is mended during a round is run", async () => {
  const { model, check, task, endings, over } = await startChecked("exit 1");
  model.script(...write("fixed"), limitUntil(Date.now() + 60_000), say("I cannot."));
  await task();
  await task("Continue.");
  expect(endings.splice(0)).toEqual(["failed", "checkFailed"]);

  model.script(async () => (await check.set(IS_FIXED), say("The command is wrong.")));
  await check.fix();
  await over();
  expect([endings, check.view.latest.status]).toEqual([["finished"], "passed"]);
});

test("what a completed turn changed is checked after the turn behind it has failed and been continued", async () => {
  const { model, chat, task, over, feet } = await startChecked(IS_FIXED);
  model.script(...write("fixed"), limitUntil(Date.now() + 60_000));
  await chat.send("Fix it.");
  await chat.send("Queued.");
  await over();
  await task("Continue.");
  expect(feet()).toMatchObject([undefined, undefined, { status: "passed" }]);
});

test("a message waits through a compaction of failed work, and gets the answer from before the rounds too", async () => {
  const window = await startChecked(IS_FIXED);
  const { model, chat, automation, task, over } = window;
  const [waiter, full] = [await window.show(), gate()];
  model.script([waitFor(full), failStream({ code: "context_length_exceeded", message: "No." })]);
  await chat.send("Fix it.");
  await automation.waking.sendAfter(waiter.thread, typed("Go on from there."), chat.key);
  full.open();
  await over();
  await chat.thread.compact();
  await chat.until(() => window.endings.length === 2);
  await advance(window, 0);
  expect(automation.waking.view(waiter.key)).toMatchObject([{ awaits: { setback: "Its turn failed." } }]);

  model.script(run("echo wrong > a.txt"), say("THE CAUSE"), run("echo fixed > a.txt"), say("A TYPO"));
  await task("Continue.");
  await advance(window, 0);
  expect(await woken(model, waiter, 7)).toContain("THE CAUSE\n\nA TYPO");
});

test("a file that another thread adds during the run puts the result out of date", async () => {
  const { model, check, begun, go, over, show } = await startChecked(GATED);
  check.run();
  await begun();
  model.script(run("echo > new.test.js"));
  await (await show()).turn();
  go();
  await over();
  expect(check.view.latest).toMatchObject({ status: "passed", outdated: true });
});

test("a goal is paused though each of its turns rewrites the same report", async () => {
  const { model, chat, endings, over } = await startChecked(undefined);
  const turns = Array.from({ length: 7 }, (_, turn) => [run("echo $RANDOM$$ > report.xml"), say(`${turn}`)]);
  model.script(...turns.flat(), callTool("goals__update_goal", { status: "complete" }));
  await chat.thread.goal.start({ objective: "Wait.", tokenBudget: null }).finished;
  await over();
  expect([endings, chat.view.goal.reason]).toEqual([["goalHalted"], expect.stringContaining("nothing new")]);
});

test(
  "through random sends, Stops, runs by hand and clears, each task ends once and only exit code 0 passes",
  async () => {
    const window = await startChecked(IS_FIXED, { settings: { check: { rounds: 1 } } });
    const { model, chat, check, endings, over, workspace } = window;
    const { thread } = chat;
    model.fallback = (request) => {
      const word = /^(?:fixed|wrong)/.exec(inputTexts(request, "user").at(-1))?.[0] ?? "fixed";
      return /_output$/.test(request.input.at(-1).type) ? say("All pass.") : run(`echo ${word} > a.txt`);
    };
    const send = (text) => () => void thread.submit({ text, origin: "user" });
    const actions = {
      fixed: send("fixed"),
      wrong: send("wrong"),
      stop: () => thread.stop(),
      run: () => check.command && check.run(),
      clear: () => check.set(undefined),
    };
    const moments = {
      now: () => true,
      inTurn: () => chat.events.some(({ type }) => type === "turnStarted"),
      afterTool: () => chat.events.some(({ type }) => type === "toolEnded"),
      afterTurn: () => chat.events.some(({ type }) => type === "turnEnded"),
      inCheck: () => check.runner.running,
    };
    const step = fc.tuple(fc.constantFrom(...Object.keys(moments)), fc.constantFrom(...Object.keys(actions)));
    const steps = fc.array(step, { minLength: 1, maxLength: 3 });

    for (const plan of fc.sample(steps, STORM_ROUNDS)) {
      await check.set(IS_FIXED);
      chat.events.length = 0;
      actions.wrong();
      for (const [moment, action] of plan) {
        await chat.until(() => endings.length || moments[moment]());
        if (endings.length) break;
        await actions[action]();
        // What comes after a Stop is another task.
        if (action === "stop") break;
      }
      await over();
      await advance(window, 1000);
      const { latest } = check.runner;
      const isFixed = readFileSync(path.join(workspace, "a.txt"), "utf8") === "fixed\n";
      expect(endings.splice(0), `${plan}`).toHaveLength(1);
      expect(latest?.status === "passed", `${plan}`).toBe(latest?.exitCode === 0);
      if (latest?.status === "passed" && !latest.outdated) expect(isFixed, `${plan}`).toBe(true);
      expect([thread.status.busy, thread.status.activity]).toEqual([false, undefined]);
      for (const { id } of chat.view.outbox) await thread.queue.discard(id);
    }
  },
  STORM_ROUNDS * 10_000,
);
