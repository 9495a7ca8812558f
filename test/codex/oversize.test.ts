import { existsSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { INCOMING } from "../../src/server/framing";
import { proposedSides } from "../../src/threads/approvals/proposal";
import { TOO_LARGE } from "../../src/threads/transcript/fileDiffs";
import { toMarkdown } from "../../src/threads/transcript/markdownExport";
import { gate, patch, say } from "../support/scriptedModel.mjs";
import { scriptedSandbox } from "../support/server";
import { openSession } from "../support/session";
import { textCodec } from "../support/textCodec";
import { completeTurn, startThread } from "../support/turns";
import { userServer } from "../support/userServer";

/** Its lines are long, since Codex takes its time over each. */
const text = (bytes) => Buffer.alloc(bytes, `"Quotes", a \\ and ümlauts`.padEnd(9998, ".") + "\n");
const deleting = (...names) => patch(...names.map((name) => `*** Delete File: ${name}`));
const filesOf = (chat) => chat.rowsOf("fileChange").flatMap(({ files }) => files);
const tooLarge = (label) => ({ label, change: "delete", diff: TOO_LARGE, tooLarge: true });

function lowerLimits() {
  const real = { ...INCOMING };
  Object.assign(INCOMING, { messageBytes: 200_000, tailBytes: 50_000 });
  onTestFinished(() => void Object.assign(INCOMING, real));
}

async function start(files, { transport = "stdio", access = "workspace" } = {}) {
  const { model, sandbox } = await scriptedSandbox({ files });
  const remote = transport === "attach" ? await userServer(sandbox) : undefined;
  const open = () =>
    openSession(sandbox, {
      server: { transport, serverUrl: remote?.url },
      attachToken: remote?.token,
      settings: { access },
    });
  const window = await open();
  const at = (name) => path.join(sandbox.workspace, name);
  async function reopen(key) {
    await window.close();
    return (await open()).show(key);
  }
  return { model, sandbox, ...window, chat: await window.show(), at, reopen };
}

/** Runs a turn while another thread is in mid-answer, and checks that the other finishes. */
async function turnBesideAnother({ model, show, chat }, reply) {
  const [other, rest] = [await show(), gate()];
  model.script(say(["Before, ", rest, "after."]), reply, say("Deleted."));
  await other.send("Talk");
  await other.until(() => other.rowsOf("agent")[0]?.text);
  const turn = await chat.turn();
  rest.open();
  await other.idle();
  expect(other.rows.slice(1)).toMatchObject([{ text: "Before, after." }, { status: "done" }]);
  return turn;
}

test("a patch that deletes 140 MB is shown and recorded, stops no turn, and its thread opens again", async () => {
  const t = await start({ "huge.txt": text(140_000_000), "small.txt": "small\n" });

  const turn = await turnBesideAnother(t, deleting("huge.txt", "small.txt"));

  expect([existsSync(t.at("huge.txt")), existsSync(t.at("small.txt"))]).toEqual([false, false]);
  const again = await t.reopen(t.chat.key);
  await again.thread.changes.settled();
  for (const chat of [t.chat, again]) {
    expect(filesOf(chat)).toMatchObject([tooLarge("huge.txt"), { label: "small.txt", diff: "-small" }]);
    expect(chat.rowsOf("turn")[0]).toMatchObject({
      status: "done",
      changes: {
        files: [{ label: "small.txt" }],
        gaps: ["huge.txt is not covered, because it is larger than 10 MB."],
      },
    });
    expect(JSON.stringify([chat.view, chat.rows]).length).toBeLessThan(10_000);
  }
  expect(toMarkdown("", again.rows)).toContain(`huge.txt\n${TOO_LARGE}`);

  await again.thread.changes.undo({ turn: turn.turnId });
  expect([existsSync(t.at("huge.txt")), readFileSync(t.at("small.txt"), "utf8")]).toEqual([false, "small\n"]);
});

test.each(["stdio", "websocket", "attach"])(
  "over %s a deletion that comes cut is undone from the checkpoint, to the byte",
  async (transport) => {
    lowerLimits();
    const bytes = text(1_000_000);
    const t = await start({ "big.txt": bytes }, { transport });

    const turn = await turnBesideAnother(t, deleting("big.txt"));

    expect(turn.changes).toMatchObject({ files: [{ label: "big.txt", kind: "deleted" }], gaps: [] });
    expect([filesOf(t.chat), existsSync(t.at("big.txt"))]).toMatchObject([[tooLarge("big.txt")], false]);
    const again = await t.reopen(t.chat.key);
    expect(filesOf(again)).toMatchObject([tooLarge("big.txt")]);
    expect(await again.thread.changes.undo({ turn: turn.turnId })).toMatchObject({ status: "done" });
    expect(readFileSync(t.at("big.txt")).equals(bytes)).toBe(true);
  },
);

test("a card and its diff say what is too large to show or to undo, and declining leaves no trace", async () => {
  lowerLimits();
  const bytes = text(11_000_000);
  const { model, chat, at } = await start({ "big.txt": bytes }, { access: "ask" });
  model.script(deleting("big.txt"));
  await chat.send("Go");

  const card = await chat.card();

  expect(card).toMatchObject({
    files: [tooLarge("big.txt")],
    warnings: [
      "The change to big.txt is too large to show.",
      "Undo cannot restore big.txt: it is larger than 10 MB.",
    ],
  });
  const [update] = chat.thread.proposal(card.id);
  expect(await proposedSides(update, textCodec({}))).toEqual({ before: TOO_LARGE, after: "" });
  await chat.answer("Decline");
  await chat.idle();
  expect(chat.rowsOf("turn")[0].changes).toBeUndefined();
  expect(readFileSync(at("big.txt")).equals(bytes)).toBe(true);
});

test("the diff of a change to a very large file does not hold that file", async () => {
  const { sandbox } = await scriptedSandbox();
  const file = path.join(sandbox.workspace, "big.txt");
  writeFileSync(file, Buffer.concat([Buffer.from("old\n"), text(11_000_000)]));
  const sides = async (type, diff) =>
    Object.values(await proposedSides({ path: file, kind: { type }, diff })).map((side) => side.slice(0, 99));

  expect(await sides("update", "@@ -1 +1 @@\n-old\n+new\n")).toEqual([
    "@@ -1 +1 @@\nold\n",
    "@@ -1 +1 @@\nnew\n",
  ]);
  expect(await sides("add", "new\n")).toEqual([TOO_LARGE, "new\n"]);
});

test.each(["paginated", "legacy"])(
  "items of a %s thread that are too large only together are read whole",
  async (historyMode) => {
    lowerLimits();
    const names = [..."abcdefgh"];
    const { model, sandbox, session, show } = await start(
      Object.fromEntries(names.map((name) => [name, "x".repeat(40_000)])),
    );
    const { connection } = await session.server.connect();
    const threadId = await startThread(connection, {
      cwd: sandbox.workspace,
      sandbox: "workspace-write",
      historyMode,
    });
    for (const name of names) {
      model.script(deleting(name), say("Deleted."));
      await completeTurn(connection, threadId, "Go");
    }

    const chat = await show(threadId);
    await chat.thread.transcript.loadUntil();

    expect(filesOf(chat)).toMatchObject(names.map((label) => ({ label, removed: 1, clipped: true })));
  },
);
