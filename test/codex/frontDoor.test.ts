import { existsSync, symlinkSync } from "node:fs";
import path from "node:path";
import { expect, test, vi } from "vitest";
import { writeFiles } from "../support/sandbox.mjs";
import { copiesOf, gate, httpError, patch, runEscalated, say } from "../support/scriptedModel.mjs";
import { killCodex, startChat } from "../support/session";
import { startTurn } from "../support/turns";

const submit = ({ thread }, text, more = {}) => thread.submit({ text, origin: "user", ...more });
const turnEvents = ({ events }) => events.filter(({ type }) => type.startsWith("turn"));

test("a submission tells when its turn started and how it ended, and the events say what happened in it", async () => {
  const { chat, model } = await startChat({ settings: { access: "ask" } });
  model.script(patch("*** Add File: new.txt", "+new"), say("Done"));
  const { started, finished } = submit(chat, "Make it");
  const turnId = await started;
  await chat.answer("Approve");
  expect(await finished).toEqual({ status: "completed", turnId });
  await expect.poll(() => chat.events.at(-1).type).toBe("filesChanged");

  expect(chat.rowsOf("turn")).toMatchObject([{ turnId }]);
  expect(chat.events).toMatchObject([
    { type: "turnStarted", turnId, origin: "user" },
    { type: "messageDelivered", turnId, text: "Make it" },
    { type: "toolStarted", turnId, tool: "fileChange" },
    { type: "approvalOpened" },
    { type: "approvalClosed" },
    { type: "toolEnded", turnId, tool: "fileChange" },
    { type: "turnEnded", turnId, status: "completed" },
    { type: "filesChanged", turnId },
  ]);
});

test.each([
  ["failed", ({ chat }) => chat.answer("Approve")],
  ["stopped", ({ chat }) => chat.thread.stop()],
  ["cutOff", ({ session }) => killCodex(session)],
  ["cutOff", ({ session }) => session.server.restart()],
  ["cutOff", ({ close }) => close()],
])("a turn that ends as %s is reported once, to its steer too, and holds the queue", async (status, end) => {
  const started = await startChat();
  const { chat, model } = started;
  model.script(runEscalated("true"), httpError(400, { message: "No." }));
  const first = submit(chat, "One");
  await chat.card();
  const [queued, steer] = [submit(chat, "Two"), submit(chat, "Steer", { steer: true })];
  await chat.thread.queue.settled();
  await end(started);

  const ending = { status, turnId: await first.started };
  expect(await first.finished).toEqual(ending);
  expect(await steer.finished).toMatchObject(status === "failed" ? ending : { status: "held" });
  expect([await queued.started, await queued.finished]).toMatchObject([undefined, { status: "held" }]);
  await started.close();
  expect(turnEvents(chat).map(({ type }) => type)).toEqual(["turnStarted", "turnEnded"]);
});

test("a message that cannot go is held with the reason", async () => {
  const { chat, sandbox } = await startChat();
  const attachments = [{ id: "1", kind: "file", label: "gone", path: path.join(sandbox.workspace, "gone") }];
  expect(await submit(chat, "Look", { attachments }).finished).toEqual({
    status: "held",
    reason: expect.stringContaining("gone cannot be attached"),
  });
});

test("cancel takes back a message that waits or is being prepared, and leaves the others alone", async () => {
  const saveBeforeTurn = vi.fn().mockResolvedValue().mockReturnValueOnce(gate());
  const { chat, model } = await startChat({ host: { saveBeforeTurn } });
  const [preparing, waiting, kept] = ["First", "Second", "Third"].map((text) => submit(chat, text));
  await expect.poll(() => saveBeforeTurn).toHaveBeenCalled();
  await waiting.cancel();
  await preparing.cancel();

  expect([await preparing.finished, await waiting.finished]).toEqual([
    { status: "discarded" },
    { status: "discarded" },
  ]);
  expect((await kept.finished).status).toBe("completed");
  expect(["First", "Second", "Third"].map((text) => copiesOf(model.last, text))).toEqual([0, 0, 1]);
  expect([model.requests.length, chat.view.outbox]).toEqual([1, []]);
});

test("cancel stops its own turn, and never a later one", async () => {
  const { chat, model } = await startChat();
  const rest = gate();
  model.script(say(["Half", gate()]), say(["Next", rest]));
  const first = submit(chat, "One");
  await chat.until(() => chat.rowsOf("agent").length);
  await first.cancel();
  expect((await first.finished).status).toBe("stopped");

  const second = submit(chat, "Two");
  await second.started;
  await first.cancel();
  rest.open();
  expect((await second.finished).status).toBe("completed");
});

test("only a user's message opens dialogs, and any other goes without what is unanswered", async () => {
  const dialogs = { askAboutSaving: vi.fn(async () => undefined), allowLink: vi.fn(async () => true) };
  const { chat, model, sandbox } = await startChat({ host: { dialogs } });
  writeFiles(sandbox.home, { "outside.md": "A rule from outside" });
  symlinkSync(path.join(sandbox.home, "outside.md"), path.join(sandbox.workspace, "AGENTS.md"));
  const seen = () => [
    ...Object.values(dialogs).map(({ mock }) => mock.calls.length),
    copiesOf(model.last, "A rule from outside"),
  ];

  await submit(chat, "Unattended", { origin: "automation" }).finished;
  expect(seen()).toEqual([0, 0, 0]);
  expect(chat.rowsOf("user")[0].synced.changes).toMatchObject([{ label: "AGENTS.md", change: "leftOut" }]);
  await submit(chat, "Attended").finished;
  expect(seen()).toEqual([1, 1, 1]);
  expect(turnEvents(chat).flatMap(({ origin }) => origin ?? [])).toEqual(["automation", "user"]);
});

test("a turn that another client starts can be seen, approved, queued behind and undone", async () => {
  const { chat, model, session, sandbox } = await startChat();
  await chat.turn("Ours");
  model.script(runEscalated("touch theirs"), say("Done"));
  await startTurn((await session.server.connect()).connection, chat.thread.status.id, "Theirs");
  await chat.card();
  const queued = submit(chat, "After");
  await chat.thread.queue.settled();
  expect(chat.view).toMatchObject({ turn: {}, outbox: [{ state: "queued" }] });
  await chat.answer("Approve");
  await queued.finished;
  await chat.idle();

  expect(turnEvents(chat).map(({ origin, status }) => origin ?? status)).toEqual(
    ["user", "external", "user"].flatMap((origin) => [origin, "completed"]),
  );
  expect(chat.rowsOf("user").map(({ text }) => text)).toEqual(["Ours", "Theirs", "After"]);
  expect(existsSync(path.join(sandbox.workspace, "theirs"))).toBe(true);
  await chat.thread.changes.undo({ turn: chat.rowsOf("turn")[1].turnId });
  expect(existsSync(path.join(sandbox.workspace, "theirs"))).toBe(false);
});

test("a listener that throws or rejects is logged, and the others still hear everything", async () => {
  const { chat, log } = await startChat();
  const heard = [];
  chat.thread.onEvent(() => JSON.parse("Thrown"));
  chat.thread.onEvent(() => Promise.reject(new Error("Rejected")));
  chat.thread.onEvent((event) => heard.push(event));
  expect((await submit(chat, "Go").finished).status).toBe("completed");
  await chat.idle();
  expect(heard.map(({ type }) => type)).toEqual(["turnStarted", "messageDelivered", "turnEnded"]);
  expect(
    ["Thrown", "Rejected"].map((text) => log.lines.filter((line) => line.includes(text)).length),
  ).toEqual([3, 3]);
});

test("the project's own config holds from the first message, and a change to it from the next", async () => {
  const naming = (file) => ({ ".codex/config.toml": `project_doc_fallback_filenames = ["${file}"]` });
  const files = { "ONE.md": "First rule", "TWO.md": "Second rule", ...naming("ONE.md") };
  const { chat, model, sandbox } = await startChat({ files });
  await chat.turn();
  expect(["First rule", "Second rule"].map((text) => copiesOf(model.last, text))).toEqual([1, 0]);
  await chat.turn();
  sandbox.write(naming("TWO.md"));
  await chat.turn();
  expect(copiesOf(model.last, "Second rule")).toBe(1);
});

test("a rewind whose files are not all undone leaves the conversation and the draft as they were", async () => {
  const { chat, model, sandbox } = await startChat();
  model.script(patch("*** Add File: new.txt", "+new"), say("Done"));
  const { turnId } = await chat.turn("Make it");
  const state = () => [
    chat.rowsOf("user").length,
    chat.thread.draft.text,
    existsSync(path.join(sandbox.workspace, "new.txt")),
  ];

  await expect(chat.thread.rewind(turnId, { conversation: true, files: async () => false })).rejects.toThrow(
    "as it was",
  );
  expect(state()).toEqual([1, "", true]);
  const files = async (undo) => (await undo({})).status === "done";
  expect(await chat.thread.rewind(turnId, { conversation: true, files })).toBe(true);
  expect(state()).toEqual([0, "Make it", false]);
});

test("a thread that is closed settles its submissions, and takes no more", async () => {
  const { chat, model, session } = await startChat();
  model.script(say(["Half", gate()]));
  const { started, finished } = submit(chat, "One");
  const turnId = await started;
  await session.threads.close(chat.thread);
  expect(await finished).toEqual({ status: "disconnected", turnId });
  expect(() => submit(chat, "Two")).toThrow("closed");
});

test("a listener that waits for the user, as a notification does, does not hold up the window's closing", async () => {
  const { chat, session, close } = await startChat();
  const listener = vi.fn(gate);
  session.threads.onAlert(listener);
  chat.hide();
  await chat.turn();
  await close();
  expect([listener.mock.calls.length, session.threads.all]).toEqual([1, []]);
});
