import { writeFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { gate, inputTexts, runEscalated } from "../support/scriptedModel.mjs";
import { openSession, startChat } from "../support/session";

test("a message steers or queues as chosen, and the queue can be edited", async () => {
  const { chat, model } = await startChat();
  model.script(runEscalated("true"));
  await chat.send("One");
  await chat.card();
  for (const text of ["Queued", "Mistake"]) await chat.send(text);
  await chat.send("Steer", { steer: true });
  expect(chat.view.outbox.map(({ state }) => state)).toEqual(["queued", "queued", "sending"]);
  await chat.thread.courier.withdraw(chat.view.outbox[1].id, "draft");
  await chat.answer("Approve");
  await chat.idle();

  expect(inputTexts(model.last, "user").slice(-3)).toEqual(["One", "Steer", "Queued"]);
  expect(chat.rowsOf("turn")).toHaveLength(2);
  expect(chat.thread.draft.text).toBe("Mistake");
});

test("a steer that a stopped turn never took up waits with the queue, also through a reload", async () => {
  const { chat, model, sandbox, close } = await startChat();
  model.script(runEscalated("true"));
  await chat.send("One");
  await chat.card();
  await chat.send("Steer", { steer: true });
  await chat.send("Queued");
  await chat.thread.turns.stop();
  await chat.idle();
  expect(chat.view.outbox).toMatchObject([
    { text: "Steer", state: "held" },
    { text: "Queued", state: "held" },
  ]);
  await close();

  const again = await (await openSession(sandbox)).show(chat.key);
  expect(model.requests).toHaveLength(1);
  await again.thread.courier.sendNow(again.view.outbox[0].id);
  await again.idle();
  expect(inputTexts(model.last, "user").filter((text) => !text.startsWith("<"))).toEqual([
    "One",
    expect.stringMatching(/^Steer\n[^]*it is one request/),
    expect.stringMatching(/^Queued\n/),
  ]);
  expect(again.rowsOf("user").map(({ text }) => text)).toEqual(["One", "Steer", "Queued"]);
});

test("a message taken back after a restart in mid-preparation is not sent", async () => {
  const saving = gate();
  const { chat, model, session } = await startChat({ host: { saveBeforeTurn: () => saving } });
  const sent = chat.send("Second thoughts");
  await chat.until(() => chat.view.turn);
  await session.server.restart();
  await chat.thread.courier.withdraw(chat.view.outbox[0].id, "draft");
  saving.open();
  await sent;
  await chat.idle();
  expect([chat.thread.draft.text, model.requests, chat.view.outbox]).toEqual(["Second thoughts", [], []]);
});

test("a message that Codex stored but the window never saw echoed is found, not sent again", async () => {
  const { chat, model, sandbox, close } = await startChat();
  await chat.turn("Once");
  await close();
  const messages = [{ id: chat.rows[0].clientId, text: "Once", attachments: [] }];
  writeFileSync(
    path.join(chat.thread.store.dir, "outbox.json"),
    JSON.stringify({ format: 1, data: { messages } }),
  );

  const again = await (await openSession(sandbox)).show(chat.key);
  expect(again.view.outbox).toEqual([]);
  expect(model.requests).toHaveLength(1);
});
