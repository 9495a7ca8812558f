import { execFile } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { editorTools } from "../../src/context";
import { toMarkdown } from "../../src/threads/transcript/markdownExport";
import { pinnedCodex } from "../support/sandbox.mjs";
import { code, copiesOf, gate, patch, run, say, waitFor } from "../support/scriptedModel.mjs";
import { bareServer } from "../support/server";
import { askingMcpServer, openSession, startChat } from "../support/session";
import { completeTurn, startThread } from "../support/turns";

const titles = async (session, query = "", archived = false) =>
  (await session.history.page({ query, archived })).entries.map(({ title }) => title);

function codexExec(sandbox, cwd, ...args) {
  return new Promise((resolve, reject) => {
    const done = (error) => (error ? reject(error) : resolve(undefined));
    execFile(
      pinnedCodex(),
      ["exec", "--skip-git-repo-check", ...args],
      { cwd, env: sandbox.env },
      done,
    ).stdin.end();
  });
}

/** Another client's thread, with one turn for each text. */
async function foreignThread(sandbox, params, ...texts) {
  const server = bareServer(sandbox);
  const { connection } = await server.connect();
  const threadId = await startThread(connection, { cwd: sandbox.workspace, ...params });
  for (const text of texts) await completeTurn(connection, threadId, text);
  await server.stop();
  return threadId;
}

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

test("a fork ends at its turn, a rewind drops a turn, and neither disturbs the other", async () => {
  const { chat, model, show } = await startChat();
  const first = await chat.turn("Alpha");
  const second = await chat.turn("Beta");
  const copy = await show(await chat.thread.fork(first.turnId));
  expect(copy.rowsOf("turn")).toMatchObject([{ stats: first.stats }]);
  await copy.turn("Gamma");
  const said = () => ["Alpha", "Beta", "Gamma"].map((text) => copiesOf(model.last, text));
  expect(said()).toEqual([1, 0, 1]);

  await chat.thread.rewind(second.turnId, { conversation: true });
  expect(chat.rowsOf("user").map(({ text }) => text)).toEqual(["Alpha"]);
  await chat.turn();
  expect(said()).toEqual([1, 0, 0]);
});

test("a fork has a name of its own, and can undo the turns that it was made with", async () => {
  const { chat, model, sandbox, show } = await startChat();
  model.script(patch("*** Add File: one", "+1"), say("Done"), patch("*** Add File: two", "+2"));
  const { turnId } = await chat.turn("Alpha");
  await chat.turn("Beta");
  const copy = await show(await chat.thread.fork(turnId));
  expect(copy.view.title).toBe("Alpha (fork)");
  await copy.thread.changes.undo({ from: turnId });
  expect(readdirSync(sandbox.workspace)).toEqual(["two"]);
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

test("a review's findings link to their lines, once, and a review can be stopped", async () => {
  const { chat, model, sandbox, close } = await startChat();
  const code_location = {
    absolute_file_path: path.join(sandbox.workspace, "a b.ts"),
    line_range: { start: 3, end: 4 },
  };
  const finding = {
    title: "[P1] Off by one",
    body: "It skips.",
    confidence_score: 1,
    priority: 1,
    code_location,
  };
  const verdict = {
    findings: [finding],
    overall_correctness: "",
    overall_explanation: "One bug.",
    overall_confidence_score: 1,
  };
  model.script(say(JSON.stringify(verdict)));
  await chat.thread.review({ type: "custom", instructions: "Check the loop" });
  await chat.idle();
  const kinds = ({ rows }) => rows.filter(({ text }) => text !== "").map(({ kind }) => kind);
  expect(kinds(chat)).toEqual(["note", "review", "turn"]);
  expect(chat.rowsOf("review")[0].text).toContain(`[a b.ts:3](<file://${sandbox.workspace}/a%20b.ts#L3>)`);
  await close();

  const again = await (await openSession(sandbox)).show(chat.key);
  expect(kinds(again)).toEqual(["note", "review", "turn"]);
  model.script(waitFor(gate()));
  await again.thread.review({ type: "uncommittedChanges" });
  await expect.poll(() => model.requests.length).toBe(2);
  await again.thread.stop();
  await again.idle();
  expect(again.rows.at(-1)).toMatchObject({ kind: "turn", status: "stopped" });
});

test("a message sent during a compaction waits for it", async () => {
  const { chat, model } = await startChat();
  await chat.turn();
  const summary = gate();
  model.script([waitFor(summary), say("The gist")]);
  await chat.thread.compact();
  await chat.send("After it", { steer: true });
  expect(chat.view.outbox).toMatchObject([{ state: "queued" }]);
  summary.open();
  await chat.idle();
  expect(chat.rowsOf("note").map(({ text }) => text)).toContain("Compacted the conversation");
  expect([copiesOf(model.last, "The gist"), copiesOf(model.last, "After it")]).toEqual([1, 1]);
});

test("a fresh thread gets the conversation, the pins and the draft of one that Codex has lost", async () => {
  const { chat, model, sandbox, session, show } = await startChat({ files: { "notes.txt": "Pinned fact" } });
  await chat.thread.context.pin(path.join(sandbox.workspace, "notes.txt"));
  model.script(say("An old answer"));
  await chat.turn("An old question");
  await (
    await session.server.connect()
  ).connection.request("thread/delete", { threadId: chat.thread.status.id });
  await chat.send("Into the void");
  expect(chat.view).toMatchObject({ unavailable: { cause: "gone" }, outbox: [{ state: "held" }] });

  const fresh = await show(await chat.thread.continueFresh());
  await fresh.turn(fresh.thread.draft.text);
  const expected = ["An old answer", "Pinned fact", "Into the void"];
  expect(expected.map((text) => copiesOf(model.last, text))).toEqual([1, 1, 1]);
});

test("model and effort are a thread's own, and new threads start with the last", async () => {
  const { chat, model, session, show } = await startChat();
  await chat.turn();
  await expect.poll(() => session.account.models.length).toBeGreaterThan(1);
  const other = session.account.models.find(({ isDefault }) => !isDefault);
  const second = await show();
  await second.thread.setOptions({ model: other.id, effort: "high" });
  await (await show()).turn();
  expect(model.last).toMatchObject({ model: other.id, reasoning: { effort: "high" } });
  await chat.turn();
  expect(model.last.model).toBe(model.requests[0].model);
});

test("a thread started ahead is replaced when its instructions or profile change", async () => {
  const { chat, model, sandbox, show, settings } = await startChat({ files: { "AGENTS.md": "Old rule" } });
  await chat.turn();
  const ahead = await show();
  const aheadId = ahead.thread.status.id;
  sandbox.write({ "AGENTS.md": "New rule" });
  settings.profile = "lean";
  await ahead.turn();
  expect(aheadId).toBeDefined();
  expect(ahead.thread.status.id).not.toBe(aheadId);
  expect(
    ["Old rule", "New rule", "in their VS Code workspace"].map((text) => copiesOf(model.last, text)),
  ).toEqual([0, 1, 1]);
});

test("both profiles keep to their size, and a thread keeps its profile across restarts and in the CLI", async () => {
  const { chat, model, sandbox, show, settings, close } = await startChat();
  const size = () => JSON.stringify([model.last.instructions, model.last.tools, model.last.input]).length;
  await foreignThread(sandbox, { sandbox: "workspace-write" }, "Hi");
  const plain = size();
  await chat.turn("Hi");
  expect(size() / plain).toBeLessThanOrEqual(1.1);
  settings.profile = "lean";
  const lean = await show();
  await lean.turn("Hi");
  expect(size() / plain).toBeLessThanOrEqual(0.6);
  await chat.turn();
  expect(size()).toBeGreaterThan(plain);
  await close();

  const next = await openSession(sandbox);
  await (await next.show(lean.key)).turn();
  expect(size() / plain).toBeLessThanOrEqual(0.62);
  await next.close();
  await codexExec(sandbox, sandbox.workspace, "resume", lean.thread.status.id, "From the CLI");
  expect(copiesOf(model.last, "in their VS Code workspace")).toBe(1);
});

test("a lean thread still has its sandbox, context, skills, MCP servers and editor tools", async () => {
  const files = {
    "AGENTS.md": "Rule",
    "SOUL.md": "Persona",
    ".agents/skills/ship/SKILL.md": "---\nname: ship\ndescription: Ships it\n---\nSteps",
  };
  const { chat, model, sandbox } = await startChat({
    files,
    tables: askingMcpServer,
    settings: { profile: "lean" },
  });
  model.script(run(`touch '${sandbox.home}/out'`), code("text(ALL_TOOLS.map(({ name }) => name).join())"));
  await chat.turn();
  expect(existsSync(path.join(sandbox.home, "out"))).toBe(false);
  expect(["Rule", "Persona", "Ships it"].map((text) => copiesOf(model.last, text))).toEqual([1, 1, 1]);
  const listed = JSON.stringify(model.last.input.at(-1));
  for (const tool of ["mcp__asker__ask", editorTools[0].name]) expect(listed).toContain(tool);
});

test("a fork keeps the thread's model without a warning, and stands in the way of deleting its origin", async () => {
  const { chat, model, session, show } = await startChat();
  await chat.until(() => session.account.models.length);
  const other = session.account.models.find(({ isDefault }) => !isDefault).id;
  await chat.thread.setOptions({ model: other });
  await chat.turn();
  const copy = await show(await chat.thread.fork());
  await copy.turn();
  expect([model.last.model, copy.rowsOf("note"), session.notices.all]).toEqual([other, [], []]);

  await expect(session.threads.delete(chat.thread)).rejects.toThrow("Delete the fork first");
  expect(await chat.turn()).toMatchObject({ status: "done" });
  await session.threads.delete(copy.thread);
  await session.threads.delete(chat.thread);
  expect((await session.history.page({ query: "", archived: false })).entries).toEqual([]);
});

test("a fork keeps the model of a thread that another program chose it for, and still holds", async () => {
  const { chat, model, session, sandbox } = await startChat();
  await chat.until(() => session.account.models.length);
  const other = session.account.models.find(({ isDefault }) => !isDefault).id;
  await chat.thread.setOptions({ model: other });
  await chat.turn();
  const stranger = await openSession({ ...sandbox, storage: `${sandbox.storage}-other` });
  const held = await stranger.show(chat.thread.status.id);
  expect(held.view.unavailable.cause).toBe("elsewhere");
  await (await stranger.show(await held.thread.fork())).turn();
  expect(model.last.model).toBe(other);
});
