import path from "node:path";
import { expect, test } from "vitest";
import { copiesOf, gate, say, waitFor } from "../support/scriptedModel.mjs";
import { openSession, startChat } from "../support/session";

test("a review's findings link to their lines, once, and a review can be stopped", async () => {
  const { chat, model, sandbox, close } = await startChat();
  const code_location = {
    absolute_file_path: path.join(sandbox.workspace, "a b.ts"),
    line_range: { start: 3, end: 4 },
  };
  const finding = {
    title: "[P1] Off by one",
    body: "It skips.",
    confidence_score: 1,
    priority: 1,
    code_location,
  };
  const verdict = {
    findings: [finding],
    overall_correctness: "",
    overall_explanation: "One bug.",
    overall_confidence_score: 1,
  };
  model.script(say(JSON.stringify(verdict)));
  await chat.thread.review({ type: "custom", instructions: "Check the loop" });
  await chat.idle();
  const kinds = ({ rows }) => rows.filter(({ text }) => text !== "").map(({ kind }) => kind);
  expect(kinds(chat)).toEqual(["note", "review", "turn"]);
  expect(chat.rowsOf("review")[0].text).toContain(`[a b.ts:3](<file://${sandbox.workspace}/a%20b.ts#L3>)`);
  await close();

  const again = await (await openSession(sandbox)).show(chat.key);
  expect(kinds(again)).toEqual(["note", "review", "turn"]);
  model.script(waitFor(gate()));
  await again.thread.review({ type: "uncommittedChanges" });
  await expect.poll(() => model.requests.length).toBe(2);
  await again.thread.stop();
  await again.idle();
  expect(again.rows.at(-1)).toMatchObject({ kind: "turn", status: "stopped" });
});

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
