import path from "node:path";
import { expect, test } from "vitest";
import { IDLE_MS } from "../../src/session/openThreads";
import { copiesOf, gate, say, waitFor } from "../support/scriptedModel.mjs";
import { startChat } from "../support/session";

test("a message sent during a compaction waits for it", async () => {
  const { chat, model } = await startChat();
  await chat.turn();
  const summary = gate();
  model.script([waitFor(summary), say("The gist")]);
  await chat.thread.compact();
  await chat.send("After it", { steer: true });
  expect(chat.view.outbox).toMatchObject([{ state: "queued" }]);
  summary.open();
  await chat.idle();
  expect(chat.rowsOf("note").map(({ text }) => text)).toContain("Compacted the conversation");
  expect([copiesOf(model.last, "The gist"), copiesOf(model.last, "After it")]).toEqual([1, 1]);
});

test("a fresh thread gets the conversation, the pins and the draft of one that Codex has lost", async () => {
  const { chat, model, sandbox, session, show } = await startChat({ files: { "notes.txt": "Pinned fact" } });
  await chat.thread.context.pin(path.join(sandbox.workspace, "notes.txt"));
  model.script(say("An old answer"));
  await chat.turn("An old question");
  await (
    await session.server.connect()
  ).connection.request("thread/delete", { threadId: chat.thread.status.id });
  await chat.send("Into the void");
  expect(chat.view).toMatchObject({ unavailable: { cause: "gone" }, outbox: [{ state: "held" }] });

  const fresh = await show(await chat.thread.continueFresh());
  await fresh.turn(fresh.thread.draft.text);
  const expected = ["An old answer", "Pinned fact", "Into the void"];
  expect(expected.map((text) => copiesOf(model.last, text))).toEqual([1, 1, 1]);
});

test("an idle thread that is taken into use is not closed in the middle of that", async () => {
  const { session, chat, clock } = await startChat();
  await chat.turn();
  chat.hide();
  await session.threads.use(chat.key, async (thread) => {
    await clock.advance(IDLE_MS.thread);
    expect(thread.isClosed).toBe(false);
  });
  await clock.advance(IDLE_MS.thread);
  expect(chat.thread.isClosed).toBe(true);
});
