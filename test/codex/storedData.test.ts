import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { setImmediate as nextTick } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { storeImage } from "../../src/threads/composer/images";
import { continueFresh, remove } from "../../src/threads/lifecycle";
import { copiesOf, inputTexts } from "../support/scriptedModel.mjs";
import { openSession, startChat } from "../support/session";

const png = readFileSync(path.join(import.meta.dirname, "../../media/icon.png"));

test("a thread whose record is damaged keeps its conversation, and gets no more access than it had", async () => {
  const { chat, model, sandbox, close } = await startChat();
  await chat.turn("Remember me");
  await close();
  writeFileSync(path.join(chat.thread.store.dir, "thread.json"), '{"format":1,"da');

  const { show, reports } = await openSession(sandbox, { settings: { access: "full" } });
  const again = await show(chat.key);
  expect(again.rowsOf("user")).toMatchObject([{ text: "Remember me" }]);
  expect(again.view.options.access).toBe("ask");
  expect(reports.at(-1)).toContain("its conversation is whole");
  await again.turn();
  expect(copiesOf(model.last, "Remember me")).toBe(1);
});

test("a damaged entry of the index is rebuilt from the thread's record", async () => {
  const { chat, sandbox, session, close } = await startChat();
  await chat.turn();
  await close();
  writeFileSync(path.join(session.store.root.child("keys").dir, `${chat.thread.id}.json`), "");
  expect(await (await openSession(sandbox)).session.store.keyOf(chat.thread.id)).toBe(chat.key);
});

test("a message that cannot be stored keeps its thread open, and goes once it can be", async () => {
  const idleMs = { thread: 0, server: 60_000 };
  const { chat, model, session, reports } = await startChat({ host: { idleMs } });
  const inTheWay = path.join(chat.thread.store.dir, "outbox.json");
  mkdirSync(inTheWay, { recursive: true });
  await chat.send("My only copy");
  expect(chat.view).toMatchObject({ unstored: true, outbox: [{ state: "held" }] });
  expect(reports[0]).toContain("cannot store");

  const close = vi.spyOn(session.threads, "close");
  chat.hide();
  await new Promise((resolve) => setTimeout(resolve, idleMs.thread));
  await nextTick();
  expect([close.mock.calls, model.requests]).toEqual([[], []]);

  rmSync(inTheWay, { recursive: true });
  await chat.thread.courier.sendNow(chat.view.outbox[0].id);
  await chat.idle();
  expect(inputTexts(model.last, "user").at(-1)).toBe("My only copy");
  await expect.poll(() => session.threads.all).toEqual([]);
});

test("an image that is carried into a fresh thread outlives the old one", async () => {
  const { chat, model, show } = await startChat();
  await chat.turn();
  chat.thread.draft.attach(await storeImage(chat.thread.store, "shot.png", png));
  const fresh = await show(await continueFresh(chat.thread));
  await remove(chat.thread);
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
