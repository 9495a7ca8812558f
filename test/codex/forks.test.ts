import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { copiesOf, patch, say } from "../support/scriptedModel.mjs";
import { openSession, startChat } from "../support/session";

test("a fork ends at its turn, a rewind drops a turn, and neither disturbs the other", async () => {
  const { chat, model, show } = await startChat();
  const first = await chat.turn("Alpha");
  const second = await chat.turn("Beta");
  const copy = await show(await chat.thread.fork(first.turnId));
  expect(copy.rowsOf("turn")).toMatchObject([{ stats: first.stats }]);
  await copy.turn("Gamma");
  const said = () => ["Alpha", "Beta", "Gamma"].map((text) => copiesOf(model.last, text));
  expect(said()).toEqual([1, 0, 1]);

  await chat.thread.rewind(second.turnId, { conversation: true });
  expect(chat.rowsOf("user").map(({ text }) => text)).toEqual(["Alpha"]);
  await chat.turn();
  expect(said()).toEqual([1, 0, 0]);
});

test("a fork has a name of its own, and can undo the turns that it was made with", async () => {
  const { chat, model, sandbox, show } = await startChat();
  model.script(patch("*** Add File: one", "+1"), say("Done"), patch("*** Add File: two", "+2"));
  const { turnId } = await chat.turn("Alpha");
  await chat.turn("Beta");
  const copy = await show(await chat.thread.fork(turnId));
  expect(copy.view.title).toBe("Alpha (fork)");
  await copy.thread.changes.undo({ from: turnId });
  expect(readdirSync(sandbox.workspace)).toEqual(["two"]);
});

test("a fork keeps the thread's model without a warning, and stands in the way of deleting its origin", async () => {
  const { chat, model, session, show } = await startChat();
  await chat.until(() => session.account.models.length);
  const other = session.account.models.find(({ isDefault }) => !isDefault).id;
  await chat.thread.setOptions({ model: other });
  await chat.turn();
  const copy = await show(await chat.thread.fork());
  await copy.turn();
  expect([model.last.model, copy.rowsOf("note"), session.notices.all]).toEqual([other, [], []]);

  await expect(session.threads.delete(chat.thread)).rejects.toThrow("Delete the fork first");
  expect(await chat.turn()).toMatchObject({ status: "done" });
  await session.threads.delete(copy.thread);
  await session.threads.delete(chat.thread);
  expect((await session.history.page({ query: "", archived: false })).entries).toEqual([]);
});

test("a fork keeps the model of a thread that another program chose it for, and still holds", async () => {
  const { chat, model, session, sandbox } = await startChat();
  await chat.until(() => session.account.models.length);
  const other = session.account.models.find(({ isDefault }) => !isDefault).id;
  await chat.thread.setOptions({ model: other });
  await chat.turn();
  const stranger = await openSession({ ...sandbox, storage: `${sandbox.storage}-other` });
  const held = await stranger.show(chat.thread.status.id);
  expect(held.view.unavailable.cause).toBe("elsewhere");
  await (await stranger.show(await held.thread.fork())).turn();
  expect(model.last.model).toBe(other);
});
