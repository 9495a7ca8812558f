import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { writeFiles } from "../support/sandbox.mjs";
import { copiesOf, inputTexts, run } from "../support/scriptedModel.mjs";
import { openSession, startChat } from "../support/session";

async function withHook(event, command) {
  const window = await startChat();
  const { sandbox, session, chat } = window;
  const write = (text) =>
    writeFiles(sandbox.codexHome, {
      "hooks.json": JSON.stringify({ hooks: { [event]: [{ hooks: [{ type: "command", command: text }] }] } }),
    });
  await chat.turn("Before the hook");
  write(command);
  chat.thread.draft.setText("typing");
  await expect.poll(() => session.hooks.view).toHaveLength(1);
  const file = path.join(sandbox.codexHome, "hooks.json");
  return { ...window, write, file, trust: () => session.hooks.trust(session.hooks.view[0].id) };
}

test("a new hook is announced, runs once it is trusted, and must be trusted again when it changes", async () => {
  const { sandbox, session, chat, write, file, trust } = await withHook("UserPromptSubmit", "touch ran");
  const ran = () => existsSync(path.join(sandbox.workspace, "ran"));
  expect(session.hooks.view).toMatchObject([
    { event: "UserPromptSubmit", action: "touch ran", file, modified: false },
  ]);
  await chat.turn();
  expect(ran()).toBe(false);

  await trust();
  await chat.turn();
  expect([ran(), session.hooks.view, chat.rowsOf("note")]).toEqual([true, [], []]);

  write("touch one");
  await session.hooks.refresh();
  expect(session.hooks.view).toMatchObject([{ action: "touch one", modified: true }]);
  const config = () => readFileSync(path.join(sandbox.codexHome, "config.toml"), "utf8");
  const before = config();
  write("touch unread");
  await expect(trust()).rejects.toThrow("nothing was trusted");
  expect(config()).toBe(before);
  session.hooks.dismiss();
  expect(session.hooks.view).toEqual([]);
});

test("a blocked message is held with the hook's reason, with those behind it, and is no repeat later", async () => {
  const command = "[ -e allowed ] || { echo 'No secrets, please.' >&2; exit 2; }";
  const { model, sandbox, session, chat, file, trust } = await withHook("UserPromptSubmit", command);
  await trust();
  const calls = [];
  session.threads.onAlert(({ about }) => calls.push(about));
  chat.hide();
  await Promise.all([chat.send("My key"), chat.send("Then this")]);
  await chat.idle();
  expect(chat.view.outbox).toMatchObject([
    { text: "My key", problem: `A UserPromptSubmit hook objected: No secrets, please. (${file})` },
    { text: "Then this", state: "held", problem: undefined },
  ]);
  expect([model.requests.length, calls]).toEqual([1, ["failed"]]);

  sandbox.write({ allowed: "" });
  await chat.retry();
  await chat.idle();
  expect(inputTexts(model.last, "user").slice(-2)).toEqual(["My key", "Then this"]);
  expect(copiesOf(model.last, "My key")).toBe(1);
});

test.each([
  ["exit 7", /hook failed: .*7 \(.*hooks\.json\)/],
  ["echo 'Not on Fridays.' >&2; exit 2", /hook objected: Not on Fridays\. \(.*hooks\.json\)/],
])("a tool hook that does `%s` has a row, after a reload too", async (command, text) => {
  const { model, sandbox, chat, close, trust } = await withHook("PreToolUse", command);
  await trust();
  model.script(run("true"));
  await chat.turn();
  const notes = chat.rowsOf("note");
  expect(notes).toMatchObject([{ text: expect.stringMatching(text) }]);
  await close();
  expect((await (await openSession(sandbox)).show(chat.key)).rowsOf("note")).toEqual(notes);
});
