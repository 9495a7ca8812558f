import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { inputTexts, runEscalated, say } from "../support/scriptedModel.mjs";
import { killCodex, openSession, startChat } from "../support/session";

const MESSAGES = 500;
const PER_THREAD = 100;

const step = fc.record({
  steer: fc.boolean(),
  pauseMs: fc.constantFrom(0, 0, 0, 2, 10, 30, 60),
  then: fc.oneof(
    { arbitrary: fc.constant("nothing"), weight: 70 },
    { arbitrary: fc.constant("settle"), weight: 12 },
    { arbitrary: fc.constant("approval"), weight: 7 },
    { arbitrary: fc.constant("stop"), weight: 5 },
    { arbitrary: fc.constant("kill"), weight: 3 },
    { arbitrary: fc.constant("restart"), weight: 2 },
    { arbitrary: fc.constant("reload"), weight: 1 },
  ),
});

test("500 messages sent around turns, approvals, stops, restarts and kills each arrive once and in order", async () => {
  const first = await startChat();
  const { model, sandbox } = first;
  let { chat } = first;
  let window = first;
  let sent = [];
  const counts = { delivered: 0, retried: 0 };

  const follow = (next) => {
    chat = next;
    next.thread.onChange(() => {
      for (const card of next.view.requests) setImmediate(() => void next.answer("Approve", { card }));
    });
  };
  follow(chat);
  const received = () => inputTexts(model.last, "user").flatMap((text) => /^#\d+$/m.exec(text) ?? []);

  const events = {
    nothing: () => undefined,
    settle: () => chat.idle(),
    approval: () => model.script([say("Asking"), runEscalated("true")]),
    stop: () => chat.thread.stop(),
    // A restart by the user also forgives the kills before it, which would otherwise add up to giving up.
    kill: async () => {
      await window.session.server.connect();
      await killCodex(window.session);
      if (++kills % 4 === 0) await events.restart();
    },
    restart: () => window.session.server.restart(),
    async reload() {
      await window.close();
      window = await openSession(sandbox);
      follow(await window.show(chat.key));
      const paused = chat.view.outbox.find(({ state }) => state === "paused");
      if (paused) await chat.thread.queue.sendNow(paused.id);
    },
  };
  let kills = 0;

  async function check() {
    await chat.idle();
    await chat.turn("Roll call");
    const held = chat.view.outbox.map(({ text }) => text);
    const arrived = received();
    const { connection } = await window.session.server.connect();
    const stored = [];
    for (let cursor; cursor !== null;) {
      const page = await connection.request("thread/items/list", {
        threadId: chat.thread.status.id,
        cursor,
        limit: 100,
        sortDirection: "desc",
      });
      stored.push(...page.data.map(({ item }) => item.content?.[0].text));
      cursor = page.nextCursor ?? null;
    }
    const confirmed = stored.filter((text) => text?.startsWith("#"));
    expect([...confirmed, ...held].sort()).toEqual(sent.map(({ text }) => text).sort());
    // Codex may have shown the model a message that it never stored, and which is therefore still held.
    expect(arrived.filter((text) => !held.includes(text))).toEqual(confirmed.reverse());
    expect(new Set(arrived).size).toBe(arrived.length);
    const queued = sent.filter(({ steer }) => !steer).map(({ text }) => text);
    expect(arrived.filter((text) => queued.includes(text))).toEqual(
      queued.filter((text) => arrived.includes(text)),
    );
    for (const { text } of sent.filter(({ steer }) => steer)) {
      const overtakers = queued.filter((other) => number(other) > number(text) && arrived.includes(other));
      if (arrived.includes(text)) {
        expect(overtakers.every((other) => arrived.indexOf(other) > arrived.indexOf(text))).toBe(true);
      }
    }

    while (chat.view.outbox.length) {
      await chat.retry();
      await chat.idle();
    }
    expect(received()).toEqual([...arrived, ...held]);
    counts.delivered += confirmed.length;
    counts.retried += held.length;
  }
  const number = (text) => Number(text.slice(1));

  for (const [index, { steer, pauseMs, then }] of fc.sample(step, MESSAGES).entries()) {
    sent.push({ text: `#${index}`, steer });
    void chat.send(`#${index}`, { steer });
    await sleep(pauseMs);
    await events[then]();
    if (sent.length < PER_THREAD) continue;
    await check();
    sent = [];
    chat.hide();
    follow(await window.show());
  }
  expect(counts.delivered + counts.retried).toBe(MESSAGES);
  expect(Math.min(counts.delivered, counts.retried)).toBeGreaterThan(20);
}, 400_000);
