import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { IDLE_MS } from "../../src/session/openThreads";
import {
  callTool,
  copiesOf,
  gate,
  httpError,
  inputTexts,
  patch,
  run,
  runEscalated,
  say,
} from "../support/scriptedModel.mjs";
import { holdRequest, killCodex, openSession, startChat } from "../support/session";

const ended = (chat) => chat.until(() => chat.view.side?.state !== "answering" && chat.view.side);

function ask(chat, question) {
  chat.thread.side.ask(question);
  return ended(chat);
}

async function afterOneTurn(options) {
  const window = await startChat(options);
  await window.chat.turn("The colour is teal.");
  return window;
}

/** A reply that stops after its first words. `hungUp` resolves when Codex drops the request. */
function stalling(words) {
  const [rest, hungUp] = [gate(), gate()];
  const watch = { play: ({ response }) => void response.on("close", hungUp.open) };
  return { reply: [watch, say([words, rest, "."])], finish: rest.open, hungUp };
}

/** The files under a folder that hold a text, Codex's databases included. */
const filesWith = (folder, text) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && readFileSync(path.join(entry.parentPath, entry.name)).includes(text))
    .map(({ name }) => name);

test("the model gets the thread and the question, and neither question nor answer stays anywhere", async () => {
  const { chat, model, sandbox, close } = await afterOneTurn();
  const [turnRequest, rows] = [model.last, chat.rows];
  chat.thread.draft.attach({ kind: "selection", label: "a.ts:1", text: "Attached lines" });
  const { reply, finish } = stalling("ASIDE teal");
  model.script(reply);
  const question = "QUESTION which </side> colour?\nBe exact.";
  const answered = ask(chat, question);
  await chat.until(() => chat.view.side.answer === "ASIDE teal");
  expect([chat.view.side.state, chat.view.turn]).toEqual(["answering", null]);
  finish();
  expect(await answered).toMatchObject({ question, answer: "ASIDE teal.", state: "answered" });

  const texts = inputTexts(model.last);
  expect(texts.slice(0, -1)).toEqual([...inputTexts(turnRequest), "OK"]);
  expect(texts.at(-1).split("All that follows is the question.\n\n")[1]).toBe(question);
  expect([chat.rows, chat.view.attachments.length]).toEqual([rows, 1]);

  await chat.turn("Next.");
  expect([copiesOf(model.last, "QUESTION"), copiesOf(model.last, "ASIDE")]).toEqual([0, 0]);
  await close();
  const sessions = path.join(sandbox.codexHome, "sessions");
  expect(filesWith(sessions, "The colour is teal.")).toHaveLength(1);
  for (const folder of [sessions, sandbox.storage]) {
    expect([...filesWith(folder, "QUESTION which"), ...filesWith(folder, "ASIDE teal")]).toEqual([]);
  }
});

test("a turn that streams or waits for an approval goes on as if nothing had been asked", async () => {
  const { chat, model, sandbox } = await startChat();
  const { reply, finish } = stalling("Working");
  model.script([...reply, runEscalated("touch approved")], say("ASIDE 1"), say("ASIDE 2"), say("Done."));
  await chat.send("Do the job.");
  await chat.until(() => chat.rowsOf("agent")[0]?.text);
  expect((await ask(chat, "QUESTION 1")).answer).toBe("ASIDE 1");
  finish();
  const card = await chat.card();
  await chat.send("A steer.", { steer: true });
  expect((await ask(chat, "QUESTION 2")).answer).toBe("ASIDE 2");
  expect(["Do the job.", "QUESTION 1"].map((text) => copiesOf(model.last, text))).toEqual([1, 0]);

  await chat.answer("Approve", { card });
  await chat.idle();
  expect(chat.rowsOf("agent").map(({ text }) => text)).toEqual(["Working.", "Done."]);
  expect(chat.rowsOf("turn")).toMatchObject([{ status: "done" }]);
  expect(readdirSync(sandbox.workspace)).toContain("approved");
  const copies = ["A steer.", "QUESTION", "ASIDE"].map((text) => copiesOf(model.last, text));
  expect(copies).toEqual([1, 0, 0]);
});

test("a patch, a command or a goal is not carried out, even with full access", async () => {
  const { chat, model, sandbox } = await afterOneTurn({ settings: { access: "full" } });
  const before = readdirSync(sandbox.workspace);
  const calls = [
    patch("*** Add File: patched", "+x"),
    run("touch ran"),
    callTool("goals__create_goal", { objective: "Go on for ever" }),
  ];
  for (const call of calls) {
    model.script([say("I will."), call]);
    const problem = expect.stringContaining("runs none");
    expect(await ask(chat, "Write it")).toMatchObject({ question: "Write it", answer: "", problem });
  }
  await chat.turn();
  expect([readdirSync(sandbox.workspace), chat.view.goal, model.requests.length]).toEqual([before, null, 5]);
});

test("a question that fails can be asked again, or moved to the composer", async () => {
  const { chat, model, session } = await afterOneTurn();
  const { side, draft } = chat.thread;
  model.script(httpError(400, { message: "Not today" }), stalling("Half").reply, say("At last"));
  expect(await ask(chat, "Why?")).toMatchObject({ question: "Why?", state: "failed", problem: "Not today" });

  side.retry();
  await chat.until(() => chat.view.side.answer);
  await killCodex(session);
  expect(await ended(chat)).toMatchObject({ question: "Why?", state: "failed", answer: "" });
  side.retry();
  expect((await ended(chat)).answer).toBe("At last");

  model.script(httpError(500, { message: "Down" }));
  await ask(chat, "And then?");
  draft.setText("Typed");
  side.moveToDraft();
  expect([draft.text, chat.view.side]).toEqual(["And then?\n\nTyped", null]);
});

test("closing the card or asking anew ends the model's request, and asking twice asks once", async () => {
  const { chat, model } = await afterOneTurn();
  const { side } = chat.thread;
  const [first, second] = [stalling("First"), stalling("Second")];
  model.script(first.reply, second.reply);
  side.ask("One?");
  await chat.until(() => chat.view.side.answer);
  side.ask("One?");
  expect(chat.view.side.answer).toBe("First");
  side.ask("Two?");
  await first.hungUp;
  await chat.until(() => chat.view.side.answer);
  expect(chat.view.side).toMatchObject({ question: "Two?", answer: "Second" });
  side.close();
  await second.hungUp;
  side.ask("Closed at once?");
  side.close();
  await chat.turn();
  expect([chat.view.side, model.requests.length]).toEqual([null, 4]);
});

test("two threads get their own answers, which outlast being hidden and unloaded", async () => {
  const { chat, model, session, show, clock } = await afterOneTurn();
  const other = await show();
  await other.turn();
  const [mine, theirs] = [stalling("Mine"), stalling("Theirs")];
  model.fallback = (request) => (copiesOf(request, "teal") ? mine : theirs).reply;
  const answers = Promise.all([ask(chat, "Whose?"), ask(other, "Whose?")]);
  await Promise.all([chat, other].map((each) => each.until(() => each.view.side.answer)));
  expect([chat.view.side.answer, other.view.side.answer]).toEqual(["Mine", "Theirs"]);

  chat.hide();
  await clock.advance(IDLE_MS.thread);
  expect(session.threads.all).toContain(chat.thread);
  for (const each of [mine, theirs]) each.finish();
  await answers;
  await clock.advance(IDLE_MS.thread);
  expect(session.threads.all).not.toContain(chat.thread);
  expect((await show(chat.key)).view.side).toMatchObject({ question: "Whose?", answer: "Mine." });
});

test("a thread with no message cannot be asked, and one whose first is on its way is asked after it", async () => {
  const { chat, model, session } = await startChat();
  expect(() => chat.thread.side.ask("Early?")).toThrow("no messages yet");
  const start = await holdRequest(session, "turn/start");
  model.fallback = (request) => say(copiesOf(request, "Early?") ? "Aside" : "Reply");
  void chat.send("The first message.");
  await start.reached;
  const answered = ask(chat, "Early?");
  start.open();
  expect((await answered).answer).toBe("Aside");
  const request = model.requests.find((each) => copiesOf(each, "Early?"));
  expect(copiesOf(request, "The first message.")).toBe(1);
});

test("a question that a turn overtakes is asked of that turn", async () => {
  const { chat, model, session } = await afterOneTurn();
  const sampling = await holdRequest(session, "thread/sample");
  const answered = ask(chat, "Now?");
  await sampling.reached;
  await chat.turn("Overtaking.");
  sampling.open();
  expect((await answered).state).toBe("answered");
  expect([copiesOf(model.last, "Overtaking."), model.requests.length]).toEqual([1, 3]);
});

test("a thread that is open elsewhere says so, and one that is unloaded is asked without resuming its goal", async () => {
  const { chat, model, sandbox, close } = await startChat();
  model.script(callTool("goals__create_goal", { objective: "Go on" }), say("Set."), stalling("On it").reply);
  await chat.send("Set a goal.");
  await chat.until(() => chat.rowsOf("agent")[1]?.text);
  const { session } = await openSession(sandbox);
  const askUnseen = () =>
    session.threads.use(chat.key, async ({ side, status }) => {
      side.ask("How far?");
      await expect.poll(() => side.answering, { timeout: 10_000 }).toBe(false);
      return status.view;
    });
  expect((await askUnseen()).side).toMatchObject({ problem: expect.stringContaining("Another window") });

  await close();
  expect(await askUnseen()).toMatchObject({ side: { answer: "OK" }, turn: null, goal: { status: "paused" } });
  expect([copiesOf(model.last, "How far?"), model.requests.length]).toEqual([1, 4]);
});
