import { readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { Store } from "../../src/base/store";
import { readOutbox, ThreadStore } from "../../src/threads";
import { TurnNotes } from "../../src/threads/transcript/turnNotes";
import format1 from "../fixtures/stored-format-1.json";
import { initRepository } from "../support/changes";
import { writeStore } from "../support/fixtures";
import { writeFiles } from "../support/sandbox.mjs";
import { copiesOf, patch } from "../support/scriptedModel.mjs";
import { scriptedSandbox } from "../support/server";
import { openSession } from "../support/session";

test.each([[1, format1]])("what was stored in format %d opens whole", async (_, fixture) => {
  const { sandbox } = await scriptedSandbox({ files: { "a.txt": "after\n", "pin.txt": "Pinned\n" } });
  const { dir } = new Store(sandbox.storage, () => undefined).child("folders", sandbox.workspace);
  writeStore(dir, sandbox.workspace, fixture);

  const { session, reports } = await openSession(sandbox);
  expect(session.record.value).toMatchObject({ used: true, effort: "high" });
  await session.threads.use(session.record.value.current, async (thread) => {
    const store = new ThreadStore(session.store);
    expect(await store.keyOf(thread.status.id)).toBe(thread.key);
    expect(thread.status.options).toEqual({ effort: "high", access: "workspace", profile: "standard" });
    expect(thread.draft).toMatchObject({
      text: "A draft",
      attachments: [{ label: "a.txt:1", text: "after" }],
    });
    expect(thread.status.view.outbox).toMatchObject([
      { state: "held", problem: expect.stringContaining("not sent") },
    ]);
    const [held] = await readOutbox(store.thread(thread.key));
    expect(held).toMatchObject({ text: "Held", attachments: [{ label: "gone.txt" }] });
    const notes = new TurnNotes(store.thread(thread.key));
    await notes.load([held.afterTurn]);
    expect(notes.get(held.afterTurn).stats.outputTokens).toBe(80);

    const { sources } = await thread.context.inspect();
    const current = sources.filter(({ state }) => state === "current").map(({ label }) => label);
    expect(current).toEqual(["Personal memory", "pin.txt"]);

    expect(await thread.changes.undo({ turn: held.afterTurn })).toMatchObject({ status: "done" });
  });
  expect(readFileSync(path.join(sandbox.workspace, "a.txt"), "utf8")).toBe("before\n");
  expect(reports).toEqual([]);
});

test("comments, findings and a commit message of format 1 open whole", async () => {
  const { sandbox, model } = await scriptedSandbox({ files: { "a.txt": "new\none\ntwo\n" } });
  const file = path.join(sandbox.workspace, "a.txt");
  // The second of the lines "one" and "two".
  const anchor = { lines: [1, 2], outline: "7a6c86f111ca8a66" };
  const comment = {
    id: "c",
    kind: "comment",
    label: "a.txt:2",
    path: file,
    text: "two",
    remark: "Why?",
    anchor,
  };
  const finding = { id: "f", title: "Wrong", body: "", path: file, lines: [1, 2], anchor, state: "open" };
  const stored = {
    draft: { entries: [{ id: "d", text: "", attachments: [comment] }] },
    findings: { findings: [finding] },
    commit: { message: "Typed" },
  };
  writeFiles(
    new Store(sandbox.storage, () => undefined).child("folders", sandbox.workspace, "threads", "t-1").dir,
    Object.fromEntries(
      Object.entries(stored).map(([name, data]) => [`${name}.json`, JSON.stringify({ format: 1, data })]),
    ),
  );
  initRepository(sandbox.workspace);

  const chat = await (await openSession(sandbox)).show("t-1");
  model.script(patch("*** Add File: b.txt", "+b"));
  await chat.turn();
  await chat.thread.findings.fix("f");
  await chat.idle();
  await chat.thread.commit.begin();
  expect(['comment "a.txt:3"', "a.txt:3: Wrong"].map((text) => copiesOf(model.last, text))).toEqual([1, 1]);
  expect(chat.view.commit.message).toBe("Typed");
});
