import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { toMarkdown } from "../../src/threads/transcript/markdownExport";
import { codexExec, foreignThread } from "../support/otherClients";
import { copiesOf, run, say } from "../support/scriptedModel.mjs";
import { openSession, startChat } from "../support/session";

const titles = async (session, query = "", archived = false) =>
  (await session.history.page({ query, archived })).entries.map(({ title }) => title);

test("history has this folder's threads from any client or provider, through a link too, and no namesake's", async () => {
  const { chat, sandbox, model, close } = await startChat();
  const namesake = path.join(sandbox.root, "other", "workspace");
  const link = path.join(sandbox.root, "link");
  mkdirSync(namesake, { recursive: true });
  symlinkSync(sandbox.workspace, link);
  model.fallback = say("The needle is here");
  const provider = `model_providers.other={name="other",base_url="${model.url}/v1",wire_api="responses"}`;
  await codexExec(sandbox, link, "-c", provider, "-c", 'model_provider="other"', "From the CLI");
  await codexExec(sandbox, namesake, "From elsewhere");
  model.fallback = say("Hay");
  await chat.turn("From here");
  await close();

  const { session, show } = await openSession(sandbox, { openedAs: link });
  expect((await titles(session)).sort()).toEqual(["From here", "From the CLI"]);
  const { entries } = await session.history.page({ query: "needle", archived: false });
  expect(entries).toMatchObject([{ title: "From the CLI", snippet: expect.stringContaining("needle") }]);
  const fromCli = await show(entries[0].key);
  expect(fromCli.rowsOf("agent")).toMatchObject([{ text: "The needle is here" }]);
});

test("history pages, lists unsent drafts, and keeps no empty thread", async () => {
  const { chat, session, show } = await startChat();
  await chat.turn("Original");
  for (let copy = 0; copy < 31; copy++) await chat.thread.fork();
  (await show()).thread.draft.setText("Not sent yet");
  expect((await show()).thread.status.loaded).toBe(true);

  const first = await session.history.page({ query: "", archived: false });
  const second = await session.history.page({ query: "", archived: false, cursor: first.cursor });
  const entries = [...first.entries, ...second.entries];
  expect(first.entries[0]).toEqual({ key: expect.any(String), title: "Not sent yet" });
  expect([first.entries.length, new Set(entries.map(({ key }) => key)).size, second.cursor]).toEqual([
    31,
    33,
    undefined,
  ]);
  expect(entries.map(({ key }) => key)).toContain(chat.key);
});

test("rename, archive, restore and delete", async () => {
  const { chat, session, model } = await startChat();
  await chat.turn("Some words");
  await chat.thread.rename("A better name");
  expect(await titles(session, "better")).toEqual(["A better name"]);

  await chat.thread.archive();
  expect([await titles(session), await titles(session, "", true)]).toEqual([[], ["A better name"]]);
  await chat.thread.restore();
  await chat.turn("More words");
  expect(copiesOf(model.last, "Some words")).toBe(1);

  chat.hide();
  await session.threads.delete(chat.thread);
  expect(await titles(session)).toEqual([]);
  expect(existsSync(chat.store.dir)).toBe(false);
});

test("a thread of an older Codex reads, pages and carries on, and says why it cannot be rewound", async () => {
  const { sandbox, show, model } = await startChat();
  const texts = Array.from({ length: 12 }, (_, index) => `Old ${index}.`);
  const old = await show(await foreignThread(sandbox, { historyMode: "legacy" }, ...texts));
  expect(old.thread.transcript.hasEarlier).toBe(true);
  await old.thread.transcript.loadUntil();
  expect(old.rowsOf("user").map(({ text }) => text)).toEqual(texts);
  await old.turn("New");
  expect(copiesOf(model.last, "Old 0.")).toBe(1);
  await expect(old.thread.rewind(old.rows[0].turnId, { conversation: true })).rejects.toThrow("older Codex");
});

test("a long thread opens with one page, reads back whole, and exports", async () => {
  const { chat, model, sandbox, close } = await startChat();
  model.script([
    ...Array.from({ length: 150 }, (_, index) => say(`Part ${index}`)),
    run("seq 20000; echo '```'"),
  ]);
  await chat.turn("Long");
  await close();

  const again = await (await openSession(sandbox)).show(chat.key);
  expect(again.rows.length).toBeLessThan(45);
  const [command] = again.rowsOf("command");
  expect(command).toMatchObject({ clipped: true, text: expect.stringMatching(/^\d{5}\n[^]*20000\n```\n$/) });
  expect(await again.thread.transcript.whole(command.id)).toMatch(/^1\n2\n[^]*\n20000\n/);

  const rows = await again.thread.transcript.loadUntil();
  expect(rows.map(({ id }) => id)).toEqual(chat.rows.map(({ id }) => id));
  const markdown = toMarkdown(again.view.title, rows);
  expect(markdown).toMatch(/^# Long\n\n## You\n\nLong\n\n## Codex\n\nPart 0\n/);
  expect(markdown).toContain("20000\n```\n````\n");
});
