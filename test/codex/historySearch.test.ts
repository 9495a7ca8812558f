import { expect, test } from "vitest";
import { storeImage } from "../../src/threads/composer/images";
import { attachmentInput, noteInput, textInput } from "../../src/threads/composer/messageInput";
import { gate, run, say, waitFor } from "../support/scriptedModel.mjs";
import { startChat } from "../support/session";
import { nextNotification, startThread } from "../support/turns";

const PNG =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const file = (content) => attachmentInput({ kind: "file", label: "retry.ts" }, content);
const remark = (text) => ({
  play: ({ emit }) =>
    emit({
      type: "response.output_item.done",
      item: {
        type: "message",
        role: "assistant",
        phase: "commentary",
        content: [{ type: "output_text", text }],
      },
    }),
});

/** A folder whose threads are made directly on Codex, and searched as History does. */
async function history(options) {
  const started = await startChat(options);
  const { session, sandbox } = started;
  const { connection } = await session.server.connect();
  const entries = async (query, archived = false) =>
    (await session.history.page({ query, archived })).entries;
  async function turn(threadId, ...input) {
    const completed = nextNotification(connection, "turn/completed");
    await connection.request("turn/start", { threadId, input });
    return (await completed).turn.id;
  }
  return {
    ...started,
    connection,
    entries,
    turn,
    keys: async (query, archived) => (await entries(query, archived)).map(({ key }) => key).sort(),
    snippets: async (query) => (await entries(query)).map(({ snippet }) => snippet),
    async thread(input, params) {
      const threadId = await startThread(connection, { cwd: sandbox.workspace, ...params });
      await turn(threadId, ...input);
      return threadId;
    },
    async fork(threadId, lastTurnId) {
      const config = { thread_unload_delay_secs: 0 };
      const { thread } = await connection.request("thread/fork", {
        threadId,
        lastTurnId,
        config,
        excludeTurns: true,
      });
      return thread.id;
    },
  };
}

test("a title matches in any case, and signs in a query are plain text", async () => {
  const { connection, thread, keys } = await history();
  const threadId = await thread([textInput("Hello")]);
  await connection.request("thread/name/set", { threadId, name: "Ärger mit C++ (Teil 1)" });
  for (const query of ["äRGER", "c++  (teil"]) expect(await keys(query)).toEqual([threadId]);
  expect(await keys("Ärger.*")).toEqual([]);
});

test("a fork matches what it inherited, and nothing else of its source", async () => {
  const { connection, model, thread, turn, fork, keys } = await history();
  const source = await thread([textInput("Hello")]);
  model.script([remark("Checking the otter"), say("A heron")]);
  const shared = await turn(source, textInput("A badger"));
  model.script([remark("Checking the stoat"), say("OK")]);
  await turn(source, textInput("A walrus"));
  const child = await fork(source, shared);
  await turn(child, textInput("A lynx"));
  const grandchild = await fork(child);

  for (const query of ["BADGER", "heron", "otter"]) {
    expect(await keys(query)).toEqual([source, child, grandchild].sort());
  }
  for (const query of ["walrus", "stoat"]) expect(await keys(query)).toEqual([source]);
  expect(await keys("lynx")).toEqual([child, grandchild].sort());

  await connection.request("thread/revert", { threadId: child, beforeTurnId: shared });
  expect(await keys("badger")).toEqual([source, grandchild].sort());
  await connection.request("thread/archive", { threadId: source });
  expect([await keys("badger"), await keys("badger", true)]).toEqual([[grandchild], [source]]);
});

test.each(["paginated", "legacy"])(
  "in a %s thread only what was said is matched and shown",
  async (historyMode) => {
    const { model, session, thread, turn, snippets } = await history({
      files: { "AGENTS.md": "Mind the ferret." },
    });
    const { path } = await storeImage(session.store, "shot.png", Buffer.from(PNG, "base64"));
    const along = [file("a mole ".repeat(150)), { type: "localImage", path }, noteInput("A vole")];
    model.script(say("Seen\ue200cite\ue202turn0search0\ue201 a newt"));
    const threadId = await thread([textInput("Hello\nFind the toad"), ...along], { historyMode });

    for (const query of ["mole", "vole", "ferret", "untrusted_", "Attached file", "storage", "turn0search"]) {
      expect([query, await snippets(query)]).toEqual([query, []]);
    }
    expect(await snippets("TOAD")).toEqual(["Hello Find the toad"]);
    expect(await snippets("newt")).toEqual(["Seen a newt"]);
    await turn(threadId, textInput("And the mole?"));
    expect(await snippets("mole")).toEqual(["And the mole?"]);
  },
);

test("a message steered into a turn is found, and an answer as it reads", async () => {
  const { chat, model, snippets } = await history();
  const held = gate();
  model.script([waitFor(held), run("true")], say("It is **very** late"));
  await chat.send("Hello");
  await expect.poll(() => model.requests.length).toBe(1);
  await chat.send("Ask the owl", { steer: true });
  held.open();
  await chat.idle();
  expect(chat.rowsOf("turn")).toHaveLength(1);
  expect([await snippets("owl"), await snippets("very late")]).toEqual([
    ["Ask the owl"],
    ["It is very late"],
  ]);
});

test("a message with no text is titled by what it had attached", async () => {
  const { session, thread, entries } = await history();
  const { path } = await storeImage(session.store, "shot.png", Buffer.from(PNG, "base64"));
  await thread([file("code"), noteInput("A note")]);
  await thread([{ type: "localImage", path }]);
  await thread([{ type: "localImage", path }, noteInput("A note")]);
  await thread([textInput('Attached file "a" is wrong'), file("code")]);
  expect((await entries("")).map(({ title }) => title).sort()).toEqual([
    'Attached file "a" is wrong',
    "Image",
    "Untitled thread",
    "retry.ts",
  ]);
});

test("a search pages through hundreds of threads, and has each match once", async () => {
  const { session, connection, thread, fork } = await history();
  const oldest = await thread([textInput("Hello\nA dodo")]);
  const source = await thread([textInput("Hello again\nA rabbit")]);
  for (let copy = 0; copy < 210; copy++) {
    await connection.request("thread/unsubscribe", { threadId: await fork(source) });
  }
  async function pages(query, cursor) {
    const page = await session.history.page({ query, archived: false, cursor });
    return [page.entries.map(({ key }) => key), ...(page.cursor ? await pages(query, page.cursor) : [])];
  }
  expect(await pages("dodo")).toEqual([[], [oldest]]);
  const rabbits = await pages("rabbit");
  expect([rabbits[0].length, rabbits.flat().length, new Set(rabbits.flat()).size]).toEqual([50, 211, 211]);
});
