import { readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { ThreadStore } from "../../src/threads";
import { fillDisk, noRoom } from "../support/fullDisk";
import { expectCopies, news, skill } from "../support/modelView";
import { copiesOf, inputTexts } from "../support/scriptedModel.mjs";
import { scriptedSandbox } from "../support/server";
import { holdRequest, openSession, startChat } from "../support/session";

const warnings = (chat) => chat.view.remarks.filter(({ text }) => text.includes("is full"));

/** A message that is on disk as one that Codex has never had. */
async function storeUnsent({ chat, session }, text) {
  const { connection } = await session.server.connect();
  const { request } = connection;
  connection.request = (name, params) =>
    name === "turn/start" ? Promise.reject(new Error("Not now")) : request.call(connection, name, params);
  await chat.send(text);
  await chat.idle();
  connection.request = request;
}

test.for(Object.keys(noRoom))(
  "on %s a folder's first message and a later one run, with a warning",
  async (name) => {
    const { model, sandbox } = await scriptedSandbox();
    fillDisk(sandbox.storage, noRoom[name]);
    const { show, reports, session } = await openSession(sandbox);
    const chat = await show();
    await chat.turn("First");
    expect(warnings(chat)).not.toEqual([]);
    await chat.turn("Second");
    expectCopies(model.last, { First: 1, Second: 1, "earlier attempt": 0 });
    expect([model.requests.length, chat.rowsOf("turn").length]).toEqual([2, 2]);
    expect(warnings(chat)).not.toEqual([]);
    expect(reports[0]).toContain("its disk is full");
    expect(
      (await session.history.page({ query: "", archived: false })).entries.map(({ key }) => key),
    ).toEqual([chat.key]);
  },
);

test("context stays in step while the disk is full, and all is stored once there is room", async () => {
  const file = ".agents/skills/a/SKILL.md";
  const { chat, model, sandbox, session, close } = await startChat({
    files: { "SOUL.md": "PERSONA", [file]: skill("a") },
  });
  const free = fillDisk(sandbox.storage);
  await chat.turn();
  sandbox.write({ [file]: skill("a", "EDITED") });
  await chat.turn();
  expectCopies(news(model.last), { EDITED: 1 });
  await chat.turn();
  expectCopies(news(model.last), { EDITED: 0 });

  free();
  await close();
  expect(await new ThreadStore(session.store).keyOf(chat.thread.status.id)).toBe(chat.key);
  rmSync(path.join(sandbox.workspace, "SOUL.md"));
  const again = await (await openSession(sandbox)).show(chat.key);
  await again.turn();
  expectCopies(news(model.last), { '"SOUL.md" is withdrawn': 1, EDITED: 0 });
});

test("a first message that was stored, and then sent from a full disk, is found by the next window", async () => {
  const { chat, model, sandbox, close } = await startChat();
  const config = path.join(sandbox.codexHome, "config.toml");
  const sound = readFileSync(config);
  writeFileSync(config, "[broken");
  await chat.send("Only once");
  await chat.idle();
  writeFileSync(config, sound);

  fillDisk(sandbox.storage);
  await chat.retry();
  await chat.idle();
  await close();
  const again = await (await openSession(sandbox)).show(chat.key);
  expect([again.view.outbox, again.rowsOf("user")]).toMatchObject([[], [{ text: "Only once" }]]);
  await again.turn();
  expect(copiesOf(model.last, "Only once")).toBe(1);
});

test("a stored message that is cut off on its way from a full disk goes again as a second attempt", async () => {
  const started = await startChat();
  const { chat, model, sandbox, session, close } = started;
  await chat.turn();
  await storeUnsent(started, "Maybe twice");

  const free = fillDisk(sandbox.storage);
  const start = await holdRequest(session, "turn/start");
  void chat.retry();
  await start.reached;
  const closed = close();
  await new Promise((resolve) => session.server.onUnlink(resolve));
  start.open();
  await closed;
  free();

  const again = await (await openSession(sandbox)).show(chat.key);
  await again.retry();
  await again.idle();
  expect(inputTexts(model.last, "user").at(-1)).toMatch(/^Maybe twice\n[^]*it is one request/);
});
