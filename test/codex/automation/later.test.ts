import { expect, test, vi } from "vitest";
import { RETRY_MS } from "../../../src/automation/waking/courier";
import { describeWakes } from "../../../src/session/list/wakeFacts";
import { IDLE_MS } from "../../../src/session/openThreads";
import { openAutomated, startAutomated } from "../../support/automation";
import { initRepository } from "../../support/changes";
import { expectCopies } from "../../support/modelView";
import { writeFiles } from "../../support/sandbox.mjs";
import { openSession } from "../../support/session";
import { advance, HOUR, MINUTE, storedWakes, typed, woken } from "../../support/waking";

async function withWake(wait = 20 * MINUTE) {
  const window = await startAutomated();
  const { chat, automation, clock } = window;
  await chat.turn();
  await automation.waking.sendAt(chat.thread, typed("LATER"), clock.now() + wait);
  return { ...window, id: storedWakes(window)[0].id };
}

test("a message waits with Codex stopped, keeps its new thread findable, and goes with the file as it is then", async () => {
  const first = await startAutomated();
  const { model, sandbox, chat } = first;
  sandbox.write({ "a.txt": "OLD" });
  const attachments = [{ id: "a", kind: "file", label: "a.txt", path: `${sandbox.workspace}/a.txt` }];
  await first.automation.waking.sendAt(chat.thread, { text: "LATER", attachments }, Date.now() + 20 * MINUTE);
  expect(chat.thread.status.blank).toBe(false);
  chat.hide();
  await advance(first, IDLE_MS.thread);
  await advance(first, IDLE_MS.server);
  expect([first.session.threads.all, first.session.server.status.state]).toEqual([[], "stopped"]);
  await first.close();

  const window = await openAutomated(sandbox);
  const { session, automation } = window;
  expect([...(await session.list.titles())]).toEqual([[chat.key, "LATER"]]);
  expect(describeWakes(automation.waking.view(chat.key))).toMatch(/^Sends /);
  await advance(window, 19 * MINUTE);
  expect([model.requests.length, session.server.status.state]).toEqual([0, "stopped"]);
  expect(await session.history.recent("")).toEqual([{ key: chat.key, title: "LATER" }]);

  sandbox.write({ "a.txt": "NEW" });
  await advance(window, MINUTE);
  const again = await window.show(chat.key);
  await woken(model, again, 1);
  expectCopies(model.last, { LATER: 1, NEW: 1, OLD: 0 });
  expect(again.rowsOf("user")[0].trigger).toEqual({ kind: "later", label: "Sent after a wait of 20 min" });
  expect(storedWakes(window)).toEqual([]);
});

test("one that is a little late goes, and one that is very late waits for the user", async () => {
  const window = await withWake(2 * HOUR);
  const { model, chat, automation, clock, session } = window;
  await automation.waking.sendAt(chat.thread, typed("STALE"), clock.now() + MINUTE);
  expect(automation.waking.view(chat.key).map(({ text }) => text)).toEqual(["STALE", "LATER"]);
  chat.hide();
  await advance(window, 2 * HOUR + 5 * MINUTE);
  await expect.poll(() => model.requests.length).toBe(2);
  const again = await window.show(chat.key);
  await woken(model, again, 2);
  expectCopies(model.last, { LATER: 1, STALE: 0 });
  const [stale] = automation.waking.view(chat.key);
  expect(stale).toMatchObject({ text: "STALE", held: expect.stringContaining("over an hour ago") });

  await Promise.all([automation.waking.sendNow(stale.id), automation.waking.sendNow(stale.id)]);
  await woken(model, again, 3);
  await session.tasks.settled();
  expectCopies(model.last, { STALE: 1 });
  expect([again.rowsOf("user").at(-1).trigger, storedWakes(window)]).toEqual([undefined, []]);
});

test("Cancel gives the text back once, and deleting or archiving the thread sends nothing", async () => {
  const window = await withWake();
  const { model, chat, automation, clock, session, id } = window;
  const { waking } = automation;
  chat.thread.draft.setText("Typed since");
  await Promise.all([waking.cancel(chat.thread, id), waking.cancel(chat.thread, id)]);
  expect([chat.thread.draft.text, storedWakes(window)]).toEqual(["LATER\n\nTyped since", []]);

  await waking.sendAt(chat.thread, typed("ARCHIVED"), clock.now() + MINUTE);
  await session.threads.archive(chat.thread);
  await advance(window, MINUTE);
  expect(waking.view(chat.key)).toMatchObject([{ text: "ARCHIVED", held: "The thread was archived." }]);
  await session.threads.delete(chat.thread);
  await session.tasks.settled();
  expect([storedWakes(window), model.requests.length]).toEqual([[], 1]);
});

test("it follows its thread into a worktree, and takes the file from there", async () => {
  const window = await startAutomated({ files: { "a.txt": "IN_FOLDER" } });
  const { model, sandbox, chat, session, automation, clock } = window;
  initRepository(sandbox.workspace);
  const attachments = [{ id: "a", kind: "file", label: "a.txt", path: `${sandbox.workspace}/a.txt` }];
  await automation.waking.sendAt(chat.thread, { text: "LATER", attachments }, clock.now() + MINUTE);
  await session.worktrees.moveIn(chat.thread);
  const moved = await window.show(chat.key);
  await moved.thread.checkout.worktree.open();
  writeFiles(moved.thread.checkout.root, { "a.txt": "IN_WORKTREE" });
  await advance(window, MINUTE);
  await woken(model, moved, 1);
  expectCopies(model.last, { LATER: 1, IN_WORKTREE: 1, IN_FOLDER: 0 });
});

test("of two windows, the one that has the thread sends it, wherever it was written", async () => {
  const here = await withWake();
  const { model, sandbox, chat } = here;
  const there = await openAutomated(sandbox);
  await advance(there, 20 * MINUTE);
  expect([model.requests.length, there.session.server.status.state]).toEqual([1, "stopped"]);
  await advance(here, 20 * MINUTE);
  await woken(model, chat, 2);

  const { session, automation, clock } = there;
  await session.threads.use(chat.key, (thread) =>
    automation.waking.sendAt(thread, typed("THERE"), clock.now() + MINUTE),
  );
  await advance(there, MINUTE);
  expect(storedWakes(there)).toMatchObject([{ text: "THERE" }]);
  await here.automation.refresh();
  await advance(here, 2 * MINUTE);
  await woken(model, chat, 3);
  await advance(there, RETRY_MS);
  expectCopies(model.last, { LATER: 1, THERE: 1 });
  expect([automation.waking.view(chat.key), model.requests.length]).toEqual([[], 3]);
});

test("while another client has the thread, the message ends up held, and the user is told", async () => {
  const window = await withWake(MINUTE);
  const { sandbox, chat, session, model } = window;
  const alerted = vi.fn();
  session.threads.onAlert(alerted);
  chat.hide();
  await session.threads.close(chat.thread);
  await (await openSession(sandbox)).show(chat.key);
  for (const ms of [MINUTE, RETRY_MS, RETRY_MS]) await advance(window, ms);
  await expect.poll(() => alerted.mock.calls[0]?.[0].about).toBe("failed");
  const { outbox } = alerted.mock.calls[0][0].thread.status.view;
  expect(outbox).toMatchObject([{ text: "LATER", state: "held", problem: expect.stringContaining("CLI") }]);
  expect([storedWakes(window), model.requests.length]).toEqual([[], 1]);
});
