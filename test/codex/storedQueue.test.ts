import { cpSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { gate, inputTexts, runEscalated } from "../support/scriptedModel.mjs";
import { killCodex, openSession, startChat } from "../support/session";

const states = (chat) => chat.view.outbox.map(({ text, state }) => `${text} ${state}`);
const received = (model) => inputTexts(model.last, "user").filter((text) => !text.startsWith("<"));

/** A turn waits for an approval, with two messages queued behind it. */
async function queued() {
  const first = await startChat();
  const { chat, model, sandbox } = first;
  model.script(runEscalated("true"));
  await chat.send("One");
  await chat.card();
  for (const text of ["Two", "Three"]) await chat.send(text);
  let current = first;
  async function reload() {
    await current.close();
    current = await openSession(sandbox);
    return { ...current, chat: await current.show(chat.key) };
  }
  return { ...first, reload };
}

/** Resolves once that window has given up on loading the thread, which the first one holds. */
async function inSecondWindow(sandbox, { key }) {
  const second = await (await openSession(sandbox)).show(key);
  await second.idle();
  expect(second.view.unavailable.cause).toBe("elsewhere");
  return second;
}

test.each([
  ["the queue", (chat) => chat.retry(), ["One", "Two", "Three"]],
  ["a message", (chat) => chat.send("Go on"), ["One", "Go on", "Two", "Three"]],
  ["the turn's Continue", (chat) => chat.send("Go on", { steer: true }), ["One", "Go on", "Two", "Three"]],
])(
  "the queue outlasts reloads and a crash, and goes when the user continues with %s",
  async (_, go, expected) => {
    const { model, reload } = await queued();
    await killCodex((await reload()).session);
    const { chat } = await reload();
    expect([states(chat), chat.view.turn, model.requests.length]).toEqual([
      ["Two paused", "Three paused"],
      null,
      1,
    ]);

    await go(chat);
    await chat.idle();
    expect([received(model), chat.rowsOf("turn").length, states(chat)]).toEqual([
      expected,
      expected.length,
      [],
    ]);
  },
);

test("the queue outlasts a window that is killed", async () => {
  const { chat, sandbox, close } = await queued();
  const storage = `${sandbox.storage}-as-it-was`;
  await chat.thread.draft.flush();
  cpSync(chat.store.dir, chat.store.dir.replace(sandbox.storage, storage), {
    recursive: true,
    filter: (file) => !/\.json\./.test(file),
  });
  await close();
  const again = await (await openSession({ ...sandbox, storage })).show(chat.key);
  expect(states(again)).toEqual(["Two paused", "Three paused"]);
});

test("a message that nobody sent by hand does not set the user's queue going", async () => {
  const { model, reload } = await queued();
  const { chat } = await reload();
  await chat.thread.submit({ text: "Check", origin: "automation" }).finished;
  await chat.idle();
  expect([received(model), states(chat)]).toEqual([
    ["One", "Check"],
    ["Two paused", "Three paused"],
  ]);
});

test("what Stop held stays held, and keeps its reason", async () => {
  const { chat, model, reload } = await queued();
  await chat.send("Steer", { steer: true });
  await chat.thread.stop();
  await chat.idle();
  const before = chat.view.outbox.map(({ state, problem }) => [state, problem]);
  expect(before).toEqual([
    ["held", undefined],
    ["held", undefined],
    ["held", "The turn ended before Codex took this up."],
  ]);

  const again = (await reload()).chat;
  expect(again.view.outbox.map(({ state, problem }) => [state, problem])).toEqual(before);
  await again.turn("Something else");
  expect(received(model)).toEqual(["One", "Something else"]);
});

test("a message that was being edited is held as it was typed, with those behind it", async () => {
  const { chat, reload } = await queued();
  const { id } = chat.view.outbox[0];
  await chat.thread.queue.edit(id, { step: "begin" });
  await chat.thread.queue.edit(id, { step: "type", text: "Half a thou" });
  const again = (await reload()).chat;
  expect(states(again)).toEqual(["Half a thou held", "Three held"]);
  await again.thread.queue.discard(id);
  expect(states((await reload()).chat)).toEqual(["Three held"]);
});

test("a steer that Codex may have is held after a reload, and the queue before it is not", async () => {
  const { chat, reload } = await queued();
  await chat.send("Steer", { steer: true });
  expect(states((await reload()).chat)).toEqual(["Two paused", "Three paused", "Steer held"]);
});

test("a message that was still being prepared is queued after a reload", async () => {
  const saveBeforeTurn = vi.fn(gate);
  const { chat, model, sandbox, close } = await startChat({ host: { saveBeforeTurn } });
  chat.thread.submit({ text: "Early", origin: "user" });
  await expect.poll(() => saveBeforeTurn).toHaveBeenCalled();
  await close();
  const again = await (await openSession(sandbox)).show(chat.key);
  expect(states(again)).toEqual(["Early paused"]);
  await again.retry();
  await again.idle();
  expect(received(model)).toEqual(["Early"]);
});

test("a second window does not send the queue that the first has sent meanwhile", async () => {
  const { chat, model, sandbox, close } = await queued();
  const second = await inSecondWindow(sandbox, chat);
  expect(states(second)).toEqual(["Two paused", "Three paused"]);
  await chat.answer("Approve");
  await chat.idle();
  await close();

  await second.turn("Four");
  expect([received(model), states(second)]).toEqual([["One", "Two", "Three", "Four"], []]);
});

test("a second window leaves out what the first has discarded, and sends what it has edited as it now reads", async () => {
  const { chat, model, sandbox, close } = await queued();
  const second = await inSecondWindow(sandbox, chat);
  const [two, three] = chat.view.outbox;
  await chat.thread.queue.discard(two.id);
  for (const edit of [{ step: "begin" }, { step: "type", text: "Edited" }, { step: "done" }]) {
    await chat.thread.queue.edit(three.id, edit);
  }
  await close();

  await second.turn("Mine");
  expect([received(model), states(second)]).toEqual([["One", "Mine", "Edited"], []]);
});

test("a second window holds what Stop has held in the first", async () => {
  const { chat, model, sandbox, close } = await queued();
  const second = await inSecondWindow(sandbox, chat);
  await chat.thread.stop();
  await chat.idle();
  await close();

  await second.turn("Mine");
  expect([received(model), states(second)]).toEqual([
    ["One", "Mine"],
    ["Two held", "Three held"],
  ]);
});

test("a held message that another window has sent meanwhile is not sent again", async () => {
  const { chat, model, sandbox, close } = await queued();
  await chat.thread.stop();
  await chat.idle();
  const second = await inSecondWindow(sandbox, chat);
  await chat.retry();
  await chat.idle();
  await close();

  await second.retry();
  await second.idle();
  expect([received(model), states(second)]).toEqual([["One", "Two", "Three"], []]);
});

test.each([
  ["Stop", (chat) => chat.thread.stop(), ["One", "Instead"], /You stopped/],
  [
    "a rewind",
    (chat) => chat.thread.rewind(chat.rows[0].turnId, { conversation: true }),
    ["Instead"],
    /You rewound/,
  ],
])("%s holds a paused queue", async (_, act, expected, why) => {
  const { model, reload } = await queued();
  const { chat } = await reload();
  await act(chat);
  await chat.turn("Instead");
  expect([received(model), states(chat)]).toEqual([expected, ["Two held", "Three held"]]);
  expect(chat.view.outbox.at(-1).heldWithQueue).toMatch(why);
});
