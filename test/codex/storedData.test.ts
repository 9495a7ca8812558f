import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { IDLE_MS } from "../../src/session/openThreads";
import { ThreadStore } from "../../src/threads";
import { copiesOf, inputTexts } from "../support/scriptedModel.mjs";
import { openSession, startChat } from "../support/session";

const png = readFileSync(path.join(import.meta.dirname, "../../media/icon.png"));

test("a thread whose record is damaged keeps its conversation, and gets no more access than it had", async () => {
  const { chat, model, sandbox, close } = await startChat();
  await chat.turn("Remember me");
  await close();
  writeFileSync(path.join(chat.store.dir, "thread.json"), '{"format":1,"da');

  const { show, reports } = await openSession(sandbox, { settings: { access: "full" } });
  const again = await show(chat.key);
  expect(again.rowsOf("user")).toMatchObject([{ text: "Remember me" }]);
  expect(again.view.options.access).toBe("ask");
  expect(reports.at(-1)).toContain("its conversation is whole");
  await again.turn();
  expect(copiesOf(model.last, "Remember me")).toBe(1);
});

test("a damaged entry of the index is rebuilt from the thread's record", async () => {
  const { chat, session, close } = await startChat();
  await chat.turn();
  await close();
  writeFileSync(path.join(session.store.child("keys").dir, `${chat.thread.status.id}.json`), "");
  expect(await new ThreadStore(session.store).keyOf(chat.thread.status.id)).toBe(chat.key);
});

test("a message that cannot be stored keeps its thread open, and goes once it can be", async () => {
  const { chat, model, session, reports, clock } = await startChat();
  const inTheWay = path.join(chat.store.dir, "outbox.json");
  mkdirSync(inTheWay, { recursive: true });
  await chat.send("My only copy");
  expect(chat.view).toMatchObject({ unstored: true, outbox: [{ state: "held" }] });
  expect(reports[0]).toContain("cannot store");

  chat.hide();
  clock.advance(IDLE_MS.thread);
  expect([session.threads.all.length, model.requests]).toEqual([1, []]);

  rmSync(inTheWay, { recursive: true });
  await chat.retry();
  await chat.idle();
  expect(inputTexts(model.last, "user").at(-1)).toBe("My only copy");
  clock.advance(IDLE_MS.thread);
  expect(session.threads.all).toEqual([]);
});

test("an image that is carried into a fresh thread outlives the old one", async () => {
  const { chat, model, session, show } = await startChat();
  await chat.turn();
  await chat.thread.draft.attachImage("shot.png", png);
  const fresh = await show(await chat.thread.continueFresh());
  await session.threads.delete(chat.thread);
  await fresh.turn();
  expect(JSON.stringify(model.last.input)).toContain("data:image/png;base64");
});

test("text that comes back from a card is kept though the user is typing at that moment", async () => {
  const { draft } = (await startChat()).chat.thread;
  const panel = {};
  draft.setText("Typ", panel, 0);
  draft.restore("From the card", []);
  draft.setText("Typing", panel, 0);
  expect(draft.text).toBe("From the card\n\nTyping");
  draft.setText("From the card\n\nTyping on", panel, 1);
  expect(draft.text).toBe("From the card\n\nTyping on");
  draft.restore("From another", []);
  draft.take(panel, 1);
  expect(draft.text).toBe("From another");
});
