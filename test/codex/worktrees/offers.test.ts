import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { groupRows } from "../../../src/session/list/rows";
import { gate, inputTexts, patch, run, say, waitFor } from "../../support/scriptedModel.mjs";
import { startChat } from "../../support/session";
import { edit } from "../../support/undoChat";
import { startRepository, textIn } from "../../support/worktrees";

const files = { "a.txt": "old\n", "b.txt": "old\n" };
const change = (file) => patch(...edit(file, "old", "new"));
const offerTo = ({ session, thread }) => session.worktreeOffers.to(thread);

/** A thread whose turn has taken one step, and goes on until `ends` is opened. */
async function atWork({ model, show }, text, step) {
  const [chat, ends, waits] = [await show(), gate(), gate()];
  model.script(step, () => (waits.open(), [waitFor(ends), say("Done")]));
  await chat.send(text);
  await waits;
  await chat.thread.changes.settled();
  return Object.assign(chat, { ends });
}

function accept({ session, thread }, move = () => session.worktrees.moveIn(thread)) {
  return session.worktreeOffers.accept(thread, move);
}

test("a message typed or sent beside an editing thread is offered a worktree, and goes as ever", async () => {
  const window = await startRepository(files);
  const editing = await atWork(window, "Editing", change("a.txt"));
  const [chat, content, automated] = [await window.show(), await window.show(), await window.show()];
  expect(offerTo(chat)).toBeNull();
  chat.thread.draft.setText("Mine");
  expect(offerTo(chat)).toEqual({ other: "Editing" });
  expect((await chat.turn("Mine")).status).toBe("done");
  expect([chat.thread.draft.empty, offerTo(chat)]).toEqual([true, { other: "Editing" }]);

  await content.turn();
  window.session.worktreeOffers.decline(content.thread);
  await content.turn();
  await automated.thread.submit({ text: "By itself", origin: "automation" }).finished;
  const { chat: apart } = await window.newWorktree();
  await apart.turn();
  expect([content, automated, apart, editing].map(offerTo)).toEqual([null, null, null, null]);

  editing.ends.open();
  await editing.idle();
  expect(offerTo(chat)).toBeNull();
});

test("there is no offer beside a thread that only reads, without Git, or before the first commit", async () => {
  const [repository, plain, unborn] = [
    await startRepository(files),
    await startChat({ files }),
    await startChat({ files }),
  ];
  execFileSync("git", ["init", "-q"], { cwd: unborn.sandbox.workspace });
  for (const [window, step] of [
    [repository, run("cat a.txt")],
    [plain, change("a.txt")],
    [unborn, change("a.txt")],
  ]) {
    await atWork(window, "Other", step);
    const chat = await window.show();
    await chat.turn();
    expect(offerTo(chat)).toBeNull();
  }
});

test("taken in mid-turn, the offer moves the thread with its changes, and its turn and queue go on there", async () => {
  const window = await startRepository(files);
  const { model, session, workspace } = window;
  await atWork(window, "Editing", change("a.txt"));
  const chat = await atWork(window, "Mine", [change("b.txt"), run("sleep 600", { yield_time_ms: 250 })]);
  await chat.send("Queued");
  await chat.send("Queued too");
  model.script(run("echo more > c.txt"));
  await accept(chat);

  const moved = await window.show(chat.key);
  await moved.idle();
  const { root } = session.worktrees.of(chat.key).site;
  expect(moved.rowsOf("user").map(({ text }) => text)).toEqual(["Mine", "Continue.", "Queued", "Queued too"]);
  expect([textIn(root, "b.txt"), textIn(root, "c.txt")]).toEqual(["new\n", "more\n"]);
  expect([textIn(workspace, "a.txt"), textIn(workspace, "b.txt")]).toEqual(["new\n", "old\n"]);
});

test("a first message that is still on its way goes once, in the worktree", async () => {
  const [saving, saved] = [gate(), gate()];
  const window = await startRepository(files, { host: { saveBeforeTurn: () => (saving.open(), saved) } });
  const { model, session } = window;
  const chat = await window.show();
  chat.thread.submit({ text: "On its way", origin: "user" });
  await saving;
  const accepted = accept(chat);
  saved.open();
  await accepted;

  const moved = await window.show(chat.key);
  await moved.idle();
  expect(moved.rowsOf("user").map(({ text }) => text)).toEqual(["On its way"]);
  expect(inputTexts(model.last).join()).toContain(session.worktrees.of(chat.key).site.root);
});

test("if the move fails, the turn goes on in the folder", async () => {
  const window = await startRepository(files);
  const chat = await atWork(window, "Mine", run("true"));
  await expect(accept(chat, () => Promise.reject(new Error("No room")))).rejects.toThrow("No room");
  await chat.idle();
  expect(chat.rowsOf("turn").map(({ status }) => status)).toEqual(["stopped", "done"]);
});

test("a worktree's thread is ready for review until its work is applied and kept, and collides with nobody", async () => {
  const window = await startRepository(files);
  const { model, session, show } = window;
  const { chat, worktree } = await window.newWorktree();
  model.script(change("a.txt"), say("Done"), change("a.txt"), say("Done"));
  await chat.turn("Apart");
  const inFolder = await show();
  await inFolder.turn("In the folder");
  await inFolder.thread.changes.undo("thread");
  await session.tasks.settled();
  expect([chat.rowsOf("note"), inFolder.rowsOf("note")]).toEqual([[], []]);

  const listed = expect.poll(() =>
    groupRows(session.list.rows.filter(({ key }) => key === chat.key)).map(({ id, rows }) => ({
      id,
      ...rows[0],
    })),
  );
  await listed.toMatchObject([{ id: "review", worktree: worktree.name, changed: 1, unreviewed: 1 }]);
  await chat.thread.changes.review.keep();
  await listed.toMatchObject([{ id: "review", unreviewed: 0, unapplied: 1 }]);
  await session.worktrees.apply(chat.thread);
  await listed.toMatchObject([{ id: "review", unreviewed: 1, unapplied: 0 }]);
  const { marks } = session.checkout.changes;
  await marks.keep(marks.files);
  await listed.toMatchObject([{ id: "recent", changed: 1, unreviewed: 0 }]);
  model.script(run("echo c > c.txt; echo d > d.txt"));
  await chat.turn();
  await listed.toMatchObject([{ id: "review", changed: 3, unapplied: 2 }]);
  window.sandbox.write({ "d.txt": "mine\n" });
  await session.worktrees.apply(chat.thread, { skipConflicts: true });
  await listed.toMatchObject([{ id: "review", changed: 3, unapplied: 1 }]);
});
