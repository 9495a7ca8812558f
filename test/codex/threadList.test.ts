import { expect, test } from "vitest";
import { groupRows } from "../../src/session/list/rows";
import { foreignThread } from "../support/otherClients";
import { checklist, gate, patch, run, runEscalated, say, waitFor } from "../support/scriptedModel.mjs";
import { scriptedSandbox } from "../support/server";
import { openSession, startChat } from "../support/session";

const add = (...names) => patch(...names.flatMap((name) => [`*** Add File: ${name}`, "+new"]));

/** The list as a view has last been told to draw it. */
function watch({ list }) {
  const seen = { rows: undefined, draws: 0 };
  list.watch(() => Object.assign(seen, { rows: list.rows, draws: seen.draws + 1 }));
  const groups = () =>
    seen.rows &&
    Object.fromEntries(groupRows(seen.rows).map(({ id, rows }) => [id, rows.map((row) => row.title)]));
  return { seen, groups: expect.poll(groups), row: expect.poll(() => seen.rows?.[0]) };
}

test("a thread goes from running through waiting and review to recent", async () => {
  const { chat, model, session } = await startChat();
  const list = watch(session);
  await list.groups.toEqual({});
  const goesOn = gate();
  model.script(
    checklist(["Look", "Write\nthe files"], 1),
    add("a.txt", "b.txt"),
    [waitFor(goesOn), runEscalated("true")],
    say("Done"),
  );
  await chat.send("Add two files");
  await list.row.toMatchObject({ step: "2 of 2: Write the files", changed: 2, unreviewed: 2, commands: [] });
  await list.groups.toEqual({ running: ["Add two files"] });

  goesOn.open();
  await list.row.toMatchObject({ activity: "waiting", step: "Run this command? true", commands: [] });
  await chat.answer("Approve");
  await list.groups.toEqual({ review: ["Add two files"] });

  const { changes, checkout } = chat.thread;
  await changes.review.keep(`${checkout.root}/a.txt`);
  await list.row.toMatchObject({ step: undefined, changed: 2, unreviewed: 1 });
  await changes.undo(changes.review.scope(`${checkout.root}/b.txt`));
  await list.row.toMatchObject({ changed: 1, unreviewed: 0 });
  await list.groups.toEqual({ recent: ["Add two files"] });
});

test("a command is listed once its turn has gone on without it, until it is stopped", async () => {
  const { chat, model, session } = await startChat();
  const list = watch(session);
  const ends = gate();
  model.script(run("sleep 600", { yield_time_ms: 250 }), say(["It runs", ends]));
  await chat.send("Start the server");
  await list.row.toMatchObject({ step: "Writing", commands: [{ label: "sleep 600" }] });
  ends.open();
  await list.row.toMatchObject({ step: undefined, commands: [{ label: "sleep 600" }] });
  await chat.thread.stopBackground([list.seen.rows[0].commands[0].id]);
  await list.row.toMatchObject({ commands: [] });
});

test("after a reload the titles and counts are there, with no Codex and no timer", async () => {
  const { chat, model, sandbox, close, show } = await startChat();
  model.script(add("a.txt"), say("Done"));
  await chat.turn("Add a file");
  const other = await show();
  await other.turn("Only talk");
  await other.thread.rename("Renamed at the last moment");
  await close();

  const { session, clock } = await openSession(sandbox);
  await session.checkout.changes.marks.load();
  const list = watch(session);
  await list.groups.toEqual({ review: ["Add a file"], recent: ["Renamed at the last moment"] });
  expect(list.seen.rows.at(-1)).toMatchObject({ changed: 1, unreviewed: 1 });
  expect([session.server.status.state, session.threads.all, clock.timersDueWithin(Infinity)]).toEqual([
    "stopped",
    [],
    0,
  ]);
});

test("archived and deleted threads leave the list, and a restored one returns", async () => {
  const { chat, session, show } = await startChat();
  const list = watch(session);
  await chat.turn("To archive");
  const other = await show();
  await other.turn("To delete");
  await list.groups.toEqual({ recent: ["To delete", "To archive"] });

  await session.threads.archive(chat.thread);
  await session.threads.delete(other.thread);
  await list.groups.toEqual({});
  await chat.thread.restore();
  await list.groups.toEqual({ recent: ["To archive"] });
});

test("once Codex runs, the list gains what another client began and loses what it archived", async () => {
  const { chat, sandbox, close } = await startChat();
  await chat.turn("Archived elsewhere");
  const threadId = chat.thread.status.id;
  await close();
  await foreignThread(sandbox, { sandbox: "read-only" }, "From the CLI");
  const elsewhere = await openSession(sandbox);
  await (await elsewhere.session.server.connect()).connection.request("thread/archive", { threadId });

  const { session } = await openSession(sandbox);
  const list = watch(session);
  await list.groups.toEqual({ recent: ["Archived elsewhere"] });
  await session.server.connect();
  await list.groups.toEqual({ recent: ["From the CLI"] });
});

test("a first message that could not be sent is listed by its text, and an empty thread is not", async () => {
  const { sandbox } = await scriptedSandbox();
  const saveBeforeTurn = () => Promise.reject(new Error("The file is read-only."));
  const { session, show } = await openSession(sandbox, { host: { saveBeforeTurn } });
  const list = watch(session);
  (await show()).thread.draft.setText("Only a draft");
  const chat = await show();
  chat.hide();
  await chat.send("Never arrives");
  await list.groups.toEqual({ waiting: ["Never arrives"] });
  await chat.thread.queue.discard(chat.view.outbox[0].id);
  await list.groups.toEqual({});
});

test("a streaming reply does not redraw the list for each word", async () => {
  const { chat, model, session } = await startChat();
  const { seen } = watch(session);
  model.script(say(Array(5000).fill("word ")));
  await chat.turn();
  expect(seen.draws).toBeLessThan(100);
});
