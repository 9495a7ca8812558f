import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { newThreadKey } from "../../src/threads";
import { openAutomated, startAutomated } from "../support/automation";
import { buildKillableWindow, startKillableWindow } from "../support/killable/window";
import { gate, httpError, runEscalated, say } from "../support/scriptedModel.mjs";
import { scriptedSandbox } from "../support/server";
import { openSession, startChat } from "../support/session";
import { startWebhook } from "../support/webhook";

/** What a window shows once it has heard that the folder's files have changed. */
const activityIn = ({ session: { threads } }) => threads.unseen.refresh().then(() => threads.activity);

test("what ends on screen without the focus is unseen in every window, until one has looked at it", async () => {
  const { sandbox, session, chat } = await startChat();
  const other = await openSession(sandbox);
  await chat.turn();
  expect(session.threads.activity).toEqual({});

  session.threads.unseen.setFocused(false);
  await chat.turn();
  expect(session.threads.activity).toEqual({ [chat.key]: "unread" });
  await expect.poll(() => activityIn(other)).toEqual({ [chat.key]: "unread" });
  session.threads.unseen.setFocused(true);
  expect(session.threads.activity).toEqual({});
  await expect.poll(() => activityIn(other)).toEqual({});
});

test("a turn that a reload cuts off is unfinished, though it was on screen", async () => {
  const { model, sandbox, chat, close } = await startChat();
  model.script(say(["Half", gate()]));
  await chat.send("Go");
  await chat.until(() => chat.rowsOf("agent").length);
  await close();
  const next = await openSession(sandbox);
  expect(next.session.threads.activity).toEqual({ [chat.key]: "unfinished" });
  await next.show(chat.key);
  expect(next.session.threads.activity).toEqual({});
});

test("another window shows what waits, and what was running or waiting in one that is killed", async () => {
  const { model, sandbox } = await scriptedSandbox();
  const doomed = startKillableWindow(await buildKillableWindow(sandbox.root), sandbox);
  const [running, waiting] = [newThreadKey(), newThreadKey()];
  model.fallback = (request) =>
    JSON.stringify(request).includes("Ask me") ? runEscalated("true") : say([gate()]);
  const turns = Promise.allSettled([
    doomed.do("turn", running, "Go on"),
    doomed.do("turn", waiting, "Ask me"),
  ]);
  const other = await openSession(sandbox);
  const noted = () => activityIn(other).then((all) => [all, running in other.session.record.value.working]);
  await expect.poll(noted).toEqual([{ [waiting]: "waiting" }, true]);

  await doomed.kill();
  await turns;
  const { session } = await openSession(sandbox);
  await session.tasks.settled();
  const unfinished = { [running]: "unfinished", [waiting]: "unfinished" };
  expect([session.threads.activity, await activityIn(other)]).toEqual([unfinished, unfinished]);
  expect(session.record.value.working).toEqual({});
});

test("the address gets a title and a state while the window is not focused, and nothing else", async () => {
  const webhook = await startWebhook();
  const { model, session, settings, chat } = await startAutomated();
  session.threads.unseen.setFocused(false);
  await chat.turn("const password = 'private'");
  await session.tasks.settled();
  settings.notificationAddress = webhook.address;

  model.script(runEscalated("echo private"), say("A private reply"));
  await chat.send("More");
  await expect.poll(webhook.bodies).toEqual(["Codex is waiting for you: Untitled thread"]);
  const fork = await chat.thread.fork(chat.rowsOf("turn")[0].turnId);
  const nameOfFork = session.threads.use(fork, (thread) => thread.reconnect().then(() => thread.status.name));
  expect(await nameOfFork).toBeUndefined();
  await chat.thread.rename("Fix the login");
  await chat.answer("Approve");
  await chat.idle();

  chat.hide();
  session.threads.unseen.setFocused(true);
  await chat.turn();
  session.threads.unseen.setFocused(false);
  model.script(httpError(400, { message: "A private error" }));
  await chat.turn();
  await session.tasks.settled();
  expect(webhook.bodies().slice(1)).toEqual([
    "Codex has finished: Fix the login",
    "Codex ran into an error: Fix the login",
  ]);
});

test("a failed delivery is kept apart from the outcome until it is dismissed, without the address", async () => {
  const webhook = await startWebhook();
  webhook.answer = (response) => response.writeHead(500).end();
  const settings = { notificationAddress: webhook.address };
  const { sandbox, session, chat, log, close } = await startAutomated({ settings });
  session.threads.unseen.setFocused(false);
  await chat.turn();
  await session.tasks.settled();
  await close();

  const next = await openAutomated(sandbox, { settings });
  const { notifications } = next.automation;
  const reason = `${webhook.host} answered with status 500.`;
  expect(notifications.view).toMatchObject({ count: 1, reason, text: "Codex has finished: Untitled thread" });
  expect([next.session.threads.activity, webhook.posts.length]).toEqual([{ [chat.key]: "unread" }, 1]);
  const files = readdirSync(sandbox.storage, { recursive: true }).filter((name) => name.endsWith(".json"));
  const written = files.map((name) => readFileSync(path.join(sandbox.storage, name), "utf8"));
  expect([...written, ...log.lines].join()).not.toContain("secret-topic");

  await expect(notifications.test()).rejects.toThrow(reason);
  await notifications.dismiss();
  expect((await openAutomated(sandbox)).automation.notifications.view).toBeNull();
});
