import { writeFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { readOutbox } from "../../src/threads/composer/outbox";
import { STOPPED_UNSENT } from "../../src/threads/turns/starter";
import { gate, httpError, inputTexts, runEscalated, waitFor } from "../support/scriptedModel.mjs";
import { holdRequest, openSession, startChat } from "../support/session";

test("a message steers or queues as chosen, and the queue can be edited", async () => {
  const { chat, model } = await startChat();
  model.script(runEscalated("true"));
  await chat.send("One");
  await chat.card();
  for (const text of ["Queued", "Mistake"]) await chat.send(text);
  await chat.send("Steer", { steer: true });
  expect(chat.view.outbox.map(({ state }) => state)).toEqual(["queued", "queued", "sending"]);
  await chat.thread.queue.discard(chat.view.outbox[1].id);
  await chat.answer("Approve");
  await chat.idle();

  expect(inputTexts(model.last, "user").slice(-3)).toEqual(["One", "Steer", "Queued"]);
  expect(chat.rowsOf("turn")).toHaveLength(2);
});

test("an edited message keeps its place and leaves the draft alone, and the queue waits for the edit", async () => {
  const { chat, model } = await startChat();
  const { queue, draft } = chat.thread;
  model.script(runEscalated("true"));
  await chat.send("One");
  await chat.card();
  for (const text of ["Tow", "Three"]) await chat.send(text);
  draft.setText("Unrelated");
  const [two, three] = chat.view.outbox;
  await queue.edit(three.id, { step: "begin" });
  await queue.edit(three.id, { step: "type", text: "Never mind" });
  await queue.edit(three.id, { step: "cancel" });
  await queue.edit(two.id, { step: "begin" });
  await queue.edit(two.id, { step: "type", text: "Tw" });
  await chat.answer("Approve");
  await chat.until(() => chat.rowsOf("turn").length);
  await queue.settled();
  expect(chat.view.outbox.map(({ state }) => state)).toEqual(["queued", "queued"]);

  await queue.edit(two.id, { step: "type", text: "Two" });
  await queue.edit(two.id, { step: "done" });
  await chat.idle();
  expect(inputTexts(model.last, "user").slice(-3)).toEqual(["One", "Two", "Three"]);
  expect(draft.text).toBe("Unrelated");
});

test("Stop ends a message's preparation at once, and the message waits to be tried again", async () => {
  const saving = gate();
  const { chat, model } = await startChat({ host: { saveBeforeTurn: () => saving } });
  const sent = chat.send("Not yet");
  await chat.until(() => chat.thread.status.running);
  await chat.thread.stop();
  expect(chat.view).toMatchObject({ turn: null, outbox: [{ state: "held", problem: STOPPED_UNSENT }] });
  await sent;
  saving.open();
  await chat.idle();
  expect(model.requests).toEqual([]);

  await chat.retry();
  await chat.idle();
  expect(inputTexts(model.last, "user").at(-1)).toBe("Not yet");
});

test("Stop holds a message that is still waiting for its thread to load", async () => {
  const { chat, model, session } = await startChat();
  const loading = await holdRequest(session, "config/read");
  void chat.thread.reconnect();
  await loading.reached;
  const sent = chat.send("Not yet");
  expect(chat.view.turn).not.toBeNull();
  await chat.thread.stop();
  loading.open();
  await sent;
  expect([chat.view.outbox[0].problem, model.requests]).toEqual([STOPPED_UNSENT, []]);
});

test("a steer that a stopped turn never took up waits with the queue, also through a reload", async () => {
  const { chat, model, sandbox, close } = await startChat();
  model.script(runEscalated("true"));
  await chat.send("One");
  await chat.card();
  await chat.send("Steer", { steer: true });
  await chat.send("Queued");
  await chat.thread.stop();
  await chat.idle();
  expect(chat.view.outbox).toMatchObject([
    { text: "Steer", state: "held" },
    { text: "Queued", state: "held" },
  ]);
  await close();

  const again = await (await openSession(sandbox)).show(chat.key);
  expect(model.requests).toHaveLength(1);
  await again.retry();
  await again.idle();
  expect(inputTexts(model.last, "user").filter((text) => !text.startsWith("<"))).toEqual([
    "One",
    expect.stringMatching(/^Steer\n[^]*it is one request/),
    "Queued",
  ]);
  expect(again.rowsOf("user").map(({ text }) => text)).toEqual(["One", "Steer", "Queued"]);
});

/** A message that is held, though Codex may have it. */
async function doubtful() {
  const window = await startChat();
  const { chat, model } = window;
  model.script(runEscalated("true"));
  await chat.send("One");
  await chat.card();
  await chat.send("Steer", { steer: true });
  await chat.thread.stop();
  await chat.idle();
  return { ...window, id: chat.view.outbox[0].id };
}

test("Stop is offered while a message that Codex may have is looked for", async () => {
  const { chat, model, session, id } = await doubtful();
  const search = await holdRequest(session, "thread/items/list");
  const sent = chat.thread.queue.sendNow(id);
  await search.reached;
  expect(chat.view.turn).not.toBeNull();
  await chat.thread.stop();
  search.open();
  await sent;
  expect([chat.view.turn, chat.view.outbox[0].problem]).toEqual([null, STOPPED_UNSENT]);
  expect(model.requests).toHaveLength(1);
});

test("a message that Codex may have is looked for under its id, unless an edit has changed it", async () => {
  const { chat, id } = await doubtful();
  const keepsId = async (text, step) => {
    for (const edit of [{ step: "begin" }, { step: "type", text }, { step }]) {
      await chat.thread.queue.edit(chat.view.outbox[0].id, edit);
    }
    return (await readOutbox(chat.store)).map((message) => message.id === id);
  };
  expect(await keepsId("Other", "cancel")).toEqual([true]);
  expect(await keepsId("Steer", "done")).toEqual([true]);
  expect(await keepsId("Other", "done")).toEqual([false]);
});

test("a message discarded after a restart in mid-preparation is not sent", async () => {
  const saving = gate();
  const { chat, model, session } = await startChat({ host: { saveBeforeTurn: () => saving } });
  const sent = chat.send("Second thoughts");
  await chat.until(() => chat.view.turn);
  await session.server.restart();
  await chat.thread.queue.discard(chat.view.outbox[0].id);
  saving.open();
  await sent;
  await chat.idle();
  expect([model.requests, chat.view.outbox]).toEqual([[], []]);
});

test("a message that Codex stored but the window never saw echoed is found, not sent again", async () => {
  const { chat, model, sandbox, close } = await startChat();
  await chat.turn("Once");
  await close();
  const messages = [{ id: chat.rows[0].clientId, text: "Once", attachments: [] }];
  writeFileSync(path.join(chat.store.dir, "outbox.json"), JSON.stringify({ format: 1, data: { messages } }));

  const again = await (await openSession(sandbox)).show(chat.key);
  expect(again.view.outbox).toEqual([]);
  expect(model.requests).toHaveLength(1);
});

test("a message that is held with the queue says why, also after a reload", async () => {
  const { chat, model, sandbox, close } = await startChat();
  const failing = gate();
  model.script(runEscalated("true"), [waitFor(failing), httpError(400, { message: "No" })]);
  await chat.send("One");
  await chat.card();
  await chat.send("Behind a stop");
  await chat.thread.stop();
  await chat.idle();
  await chat.send("Two");
  await chat.until(() => chat.rowsOf("user")[1]);
  await chat.send("Behind a failure");
  failing.open();
  await chat.idle();

  const reasons = ({ view }) => view.outbox.map(({ state, heldWithQueue }) => `${state}: ${heldWithQueue}`);
  const expected = ["held: You stopped the turn before it.", "held: The turn before it did not finish."];
  expect(reasons(chat)).toEqual(expected);
  await close();
  expect(reasons(await (await openSession(sandbox)).show(chat.key))).toEqual(expected);
});
