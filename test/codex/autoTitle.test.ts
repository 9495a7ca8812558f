import { expect, test } from "vitest";
import { gate, httpError, inputTexts, run, say, waitFor } from "../support/scriptedModel.mjs";
import { holdRequest, startChat } from "../support/session";

const start = (options) => startChat({ settings: { autoTitle: true }, ...options });
const stored = async ({ history }) =>
  (await history.page({ query: "", archived: false })).entries.map(({ title }) => title);

test("a new thread is named once, from its first message's text alone", async () => {
  const { chat, model, session } = await start({
    files: {
      "AGENTS.md": "RULES",
      ".agents/skills/deploy/SKILL.md": "---\nname: deploy\ndescription: Deploys\n---\nSKILL BODY",
    },
  });
  model.title = say('"Deploy the shop."\nAnything else?');
  chat.thread.draft.attach({ kind: "terminal", label: "Terminal", text: "ATTACHED" });
  await chat.turn(`Use $deploy ${"x".repeat(3000)} THE END`);
  await chat.until(() => chat.view.title === "Deploy the shop");
  await chat.turn("And again");
  await session.tasks.settled();

  expect([model.requests.length, model.titleRequests.length]).toEqual([2, 1]);
  expect(inputTexts(model.titleRequests[0], "user").join()).toContain("Use $\u200bdeploy xxx");
  expect(JSON.stringify(model.titleRequests)).not.toMatch(/RULES|SKILL BODY|ATTACHED|THE END/);
  expect(await stored(session)).toEqual(["Deploy the shop"]);
});

test("the title comes while a long first turn runs, after the model has answered", async () => {
  const { chat, model } = await start();
  const ends = gate();
  model.script(run("true"), [waitFor(ends), say("Done")]);
  await chat.send("A long job");
  await chat.until(() => chat.view.title === "A scripted title");
  expect(chat.thread.status.running).toBe(true);
  expect(model.titleRequests[0].receivedAt).toBeGreaterThan(model.requests[0].receivedAt);
  ends.open();
});

test("a name given here or in another client while the model writes the title stays", async () => {
  const { chat, model, session, show } = await start();
  const answers = gate();
  model.title = [waitFor(answers), say("Too late")];
  const other = await show();
  await Promise.all([chat.turn("First"), other.turn("Second")]);
  await expect.poll(() => model.titleRequests.length).toBe(2);

  await chat.thread.rename("Mine");
  const { connection } = await session.server.connect();
  await connection.request("thread/name/set", { threadId: other.thread.status.id, name: "From the CLI" });
  answers.open();
  await session.tasks.settled();
  expect((await stored(session)).sort()).toEqual(["From the CLI", "Mine"]);
});

test("a name given just as the title is being stored stays", async () => {
  const { chat, session } = await start();
  const naming = await holdRequest(session, "thread/name/set");
  await chat.turn("First");
  await naming.reached;
  const renamed = chat.thread.rename("Mine");
  naming.open();
  await renamed;
  await session.tasks.settled();
  expect([chat.view.title, await stored(session)]).toEqual(["Mine", ["Mine"]]);
});

test("a failure keeps the first line, and says nothing", async () => {
  const { chat, model, session, reports } = await start();
  model.title = httpError(500, { message: "Down" });
  await chat.turn("Why does it fail?\nIt did not yesterday.");
  await session.tasks.settled();
  expect([model.titleRequests.length, chat.view.title]).toEqual([1, "Why does it fail?"]);
  expect([reports, session.notices.all, chat.view.remarks, chat.rowsOf("note")]).toEqual([[], [], [], []]);
});

test("after a first turn that failed, the title waits for one that works", async () => {
  const { chat, model, session } = await start();
  model.script(httpError(500, { message: "Down" }));
  await chat.turn("The real task");
  await session.tasks.settled();
  expect(model.titleRequests).toEqual([]);
  await chat.turn("Continue.");
  await chat.until(() => chat.view.title === "A scripted title");
  expect(inputTexts(model.titleRequests[0], "user").join()).toContain("The real task");
});

test("none is asked for with the setting off, in an older thread, or for an untitled message", async () => {
  const { chat, model, session, settings, show } = await startChat();
  await chat.turn("With the setting off");
  settings.autoTitle = true;
  await session.threads.close(chat.thread);
  await (await show(chat.key)).turn("In an older thread");
  await (await show()).thread.submit({ text: "An edit in place", origin: "user", untitled: true }).finished;
  await session.tasks.settled();
  expect([model.requests.length, model.titleRequests]).toEqual([3, []]);
});
