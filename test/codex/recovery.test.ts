import { appendFileSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { fork } from "../../src/threads/lifecycle";
import { setOptions } from "../../src/threads/operations";
import {
  copiesOf,
  failStream,
  gate,
  httpError,
  inputTexts,
  patch,
  run,
  runEscalated,
  say,
} from "../support/scriptedModel.mjs";
import { scriptedSandbox } from "../support/server";
import { killCodex, openSession, startChat } from "../support/session";
import { userServer } from "../support/userServer";

const skill = "---\nname: extra\ndescription: From another root\n---\nSteps";

test.each(["stdio", "websocket"])(
  "killed in a stream or an approval over %s, the thread comes back",
  async (transport) => {
    const { chat, model, session, sandbox } = await startChat({
      files: { "tools/extra/SKILL.md": skill },
      settings: { skillRoots: ["tools"], profile: "lean" },
      server: { transport },
    });
    model.script(say(["Half", gate()]), runEscalated("touch never"));
    await chat.send("First");
    await chat.until(() => chat.rowsOf("agent")[0]?.text);
    chat.thread.draft.setText("Still typing");
    await killCodex(session);
    expect(chat.rows.slice(1)).toMatchObject([
      { text: "Half", status: "stopped" },
      { kind: "turn", status: "stopped" },
    ]);
    await chat.until(() => chat.thread.loader.current);

    await chat.thread.courier.send("Second", [], false);
    const card = await chat.card();
    await killCodex(session);
    expect(chat.view).toMatchObject({ requests: [], turn: null });
    expect(await chat.answer("Approve", { card })).toBe(false);
    expect(chat.thread.draft.text).toBe("Still typing");

    await chat.turn("Third");
    expect(
      ["First", "Second", "Third", "From another root"].map((text) => copiesOf(model.last, text)),
    ).toEqual([1, 1, 1, 1]);
    expect(JSON.stringify(model.last)).not.toContain("spawn_agent");
    expect(existsSync(path.join(sandbox.workspace, "never"))).toBe(false);
  },
);

test("a message steers or queues as chosen, and the queue can be edited", async () => {
  const { chat, model } = await startChat();
  model.script(runEscalated("true"));
  await chat.send("One");
  await chat.card();
  for (const text of ["Queued", "Mistake"]) await chat.send(text);
  await chat.send("Steer", { steer: true });
  expect(chat.view.outbox.map(({ state }) => state)).toEqual(["queued", "queued", "sending"]);
  await chat.thread.courier.withdraw(chat.view.outbox[1].id, "draft");
  await chat.answer("Approve");
  await chat.idle();

  expect(inputTexts(model.last, "user").slice(-3)).toEqual(["One", "Steer", "Queued"]);
  expect(chat.rowsOf("turn")).toHaveLength(2);
  expect(chat.thread.draft.text).toBe("Mistake");
});

test("a steer that a stopped turn never took up waits with the queue, also through a reload", async () => {
  const { chat, model, sandbox, close } = await startChat();
  model.script(runEscalated("true"));
  await chat.send("One");
  await chat.card();
  await chat.send("Steer", { steer: true });
  await chat.send("Queued");
  await chat.thread.turns.stop();
  await chat.idle();
  expect(chat.view.outbox).toMatchObject([
    { text: "Steer", state: "held" },
    { text: "Queued", state: "held" },
  ]);
  await close();

  const again = await (await openSession(sandbox)).show(chat.key);
  expect(model.requests).toHaveLength(1);
  await again.thread.courier.sendNow(again.view.outbox[0].id);
  await again.idle();
  expect(inputTexts(model.last, "user").filter((text) => !text.startsWith("<"))).toEqual([
    "One",
    expect.stringMatching(/^Steer\n[^]*it is one request/),
    expect.stringMatching(/^Queued\n/),
  ]);
  expect(again.rowsOf("user").map(({ text }) => text)).toEqual(["One", "Steer", "Queued"]);
});

test("a message taken back after a restart in mid-preparation is not sent", async () => {
  const saving = gate();
  const { chat, model, session } = await startChat({ host: { saveBeforeTurn: () => saving } });
  const sent = chat.send("Second thoughts");
  await chat.until(() => chat.view.turn);
  await session.server.restart();
  await chat.thread.courier.withdraw(chat.view.outbox[0].id, "draft");
  saving.open();
  await sent;
  await chat.idle();
  expect([chat.thread.draft.text, model.requests, chat.view.outbox]).toEqual(["Second thoughts", [], []]);
});

test("a thread out of sight calls when its message is held, or its server dies", async () => {
  const { chat, model, session } = await startChat();
  const calls = [];
  session.threads.onCall(({ about }) => calls.push(about));
  chat.hide();
  chat.thread.draft.attach({ kind: "file", label: "missing", path: path.join(session.folder, "missing") });
  await chat.send("Held");
  model.script(say(["Half", gate()]));
  await chat.send("Killed");
  await chat.until(() => chat.rowsOf("agent").length);
  await killCodex(session);
  expect([calls, session.threads.activity]).toEqual([["failed", "failed"], { [chat.key]: "unread" }]);
});

test("a thread that is written to before it is shown has its history, and a new one keeps its options", async () => {
  const { chat, session, show } = await startChat();
  await chat.turn("Earlier");
  const empty = await show();
  await setOptions(empty.thread, { access: "ask" });
  for (const each of [chat, empty]) {
    each.hide();
    await session.threads.close(each.thread);
  }
  await session.threads.use(chat.key, (thread) => thread.courier.send("Later", [], false));
  const again = await show(chat.key);
  await again.idle();
  expect(again.rowsOf("user").map(({ text }) => text)).toEqual(["Earlier", "Later"]);
  expect((await show(empty.key)).view.options.access).toBe("ask");
});

test("a message that Codex stored but the window never saw echoed is found, not sent again", async () => {
  const { chat, model, sandbox, close } = await startChat();
  await chat.turn("Once");
  await close();
  const messages = [{ id: chat.rows[0].clientId, text: "Once", attachments: [] }];
  writeFileSync(
    path.join(chat.thread.store.dir, "outbox.json"),
    JSON.stringify({ format: 1, data: { messages } }),
  );

  const again = await (await openSession(sandbox)).show(chat.key);
  expect(again.view.outbox).toEqual([]);
  expect(model.requests).toHaveLength(1);
});

test("a thread that another window writes is read-only until that lets go, and both drafts are kept", async () => {
  const { chat, sandbox, model, close } = await startChat();
  await chat.turn("Mine");
  const other = await openSession(sandbox);
  const second = await other.show(chat.key);
  expect(second.view.closure.cause).toBe("elsewhere");
  expect(second.rowsOf("user")).toMatchObject([{ text: "Mine" }]);
  await (await other.show(await fork(second.thread))).turn("In a fork");
  await chat.turn("Still mine");

  chat.thread.draft.setText("Left");
  second.thread.draft.setText("Right");
  await close();
  await second.thread.readiness.reconnect();
  await second.thread.courier.send("Now mine", [], false);
  await second.idle();
  expect(second.rowsOf("user").map(({ text }) => text)).toEqual(["Mine", "Still mine", "Now mine"]);
  expect(copiesOf(model.last, "In a fork")).toBe(0);
  await other.close();
  const { text } = (await (await openSession(sandbox)).show(chat.key)).thread.draft;
  expect(text.split("\n\n").sort()).toEqual(["Left", "Right"]);
});

test("threads out of sight are unloaded, which frees them, and then so is the server", async () => {
  const idleMs = { thread: 60_000, server: 50 };
  const { chat, session, show, sandbox } = await startChat({ host: { idleMs } });
  await chat.turn();
  const { connection } = await session.server.connect();
  const keys = [];
  for (let count = 0; count < 50; count++) keys.push(await fork(chat.thread));
  for (const key of keys) (await show(key)).hide();
  await expect
    .poll(async () => (await connection.rpc.sendRequest("thread/loaded/list", {})).data.length)
    .toBeLessThanOrEqual(4);
  expect(session.threads.all).toHaveLength(4);
  expect((await (await openSession(sandbox)).show(keys[0])).view.closure).toBeNull();

  idleMs.thread = 0;
  chat.hide();
  for (const key of keys.slice(-3)) (await show(key)).hide();
  await expect.poll(() => session.server.status.state).toBe("stopped");
  await (await show(chat.key)).turn();
});

async function attachable(access) {
  const { model, sandbox } = await scriptedSandbox();
  const remote = await userServer(sandbox);
  const attach = () =>
    openSession(sandbox, {
      server: { transport: "attach", serverUrl: remote.url },
      attachToken: remote.token,
      settings: { access },
    });
  return { model, sandbox, remote, attach };
}

test("attached, a turn survives a dropped link and a reload, and its approval is asked again", async () => {
  const { model, sandbox, remote, attach } = await attachable("ask");
  const first = await attach();
  const chat = await first.show();
  const rest = gate();
  model.script([say(["Before, ", rest, "during."]), patch("*** Add File: done", "+yes")], say("After."));
  await chat.send("Go");
  await chat.until(() => chat.rowsOf("agent")[0]?.text);
  remote.cut();
  await expect.poll(() => first.session.server.status.state).toBe("recovering");
  rest.open();
  remote.mend();
  await chat.card();
  await chat.until(() => chat.view.turn);
  await first.close();

  const again = await (await attach()).show(chat.key);
  expect(again.view.turn).not.toBeNull();
  expect((await again.card()).files).toMatchObject([{ label: "done", diff: "+yes" }]);
  await again.answer("Approve");
  await again.idle();
  expect(again.rows.map((row) => row.text ?? row.kind)).toEqual([
    "Go",
    "Before, during.",
    "fileChange",
    "After.",
    "turn",
  ]);
  expect(existsSync(path.join(sandbox.workspace, "done"))).toBe(true);
  expect(again.rows.at(-1).changes.files).toMatchObject([{ label: "done" }]);
  expect(remote.child.exitCode).toBeNull();
});

test("attached, what a turn writes after a reload can be undone, also by a command that waited for approval", async () => {
  const { model, sandbox, attach } = await attachable("workspace");
  const rest = gate();
  model.script([say(["Half", rest]), patch("*** Add File: patched", "+yes")], runEscalated("touch approved"));
  const first = await attach();
  const chat = await first.show();
  await chat.send("Go");
  await chat.until(() => chat.rowsOf("agent")[0]?.text);
  await first.close();

  const second = await attach();
  const again = await second.show(chat.key);
  await again.thread.changes.settled();
  rest.open();
  await again.card();
  await second.close();

  const last = await (await attach()).show(chat.key);
  await last.answer("Approve");
  await last.idle();
  const { turnId, changes } = last.rows.at(-1);
  expect(changes.files.map(({ label }) => label)).toEqual(["approved", "patched"]);
  expect(changes.gaps.join()).toContain("while this window was not connected");
  expect(changes.gaps.join()).not.toContain("is outside the workspace");
  await last.thread.changes.undo({ turn: turnId }, { confirmed: true });
  expect(["approved", "patched"].filter((name) => existsSync(path.join(sandbox.workspace, name)))).toEqual(
    [],
  );
});

test("attached, the end of a turn that was missed is caught up, also when a message is sent first", async () => {
  const { model, remote, attach } = await attachable("workspace");
  const { session, show } = await attach();
  const chat = await show();
  const rest = gate();
  model.script(say(["Half", rest, " and the rest"]));
  await chat.send("One");
  await chat.until(() => chat.rowsOf("agent")[0]?.text);
  remote.cut();
  await expect.poll(() => session.server.status.state).toBe("recovering");
  rest.open();
  await expect.poll(remote.turnedAway).toBeGreaterThan(0);
  void chat.send("Two");
  remote.mend();
  await expect
    .poll(() => chat.rows.map((row) => row.text ?? row.kind))
    .toEqual(["One", "Half and the rest", "turn", "Two", "OK", "turn"]);
});

const resetsAt = 2_000_000_000;
const spent = {
  "x-codex-primary-used-percent": "100",
  "x-codex-primary-window-minutes": "300",
  "x-codex-primary-reset-at": `${resetsAt}`,
};

test.each([
  [
    httpError(401, { message: "Expired" }),
    { title: "Your sign-in is no longer valid", remedies: ["signIn", "continue"] },
  ],
  [
    httpError(429, { type: "usage_limit_reached", resets_at: resetsAt }, spent),
    { resetsAt: resetsAt * 1000 },
  ],
  [
    failStream({ code: "context_length_exceeded", message: "Too long" }),
    { remedies: ["compact", "continueFresh"] },
  ],
  [httpError(500, { message: "Oops" }), { title: "The model's provider failed" }],
  [{ play: ({ response }) => response.destroy() }, { title: expect.stringContaining("could not reach") }],
])("a failed turn says what to do (%#)", async (reply, problem) => {
  const { chat, model } = await startChat();
  model.script(reply);
  expect(await chat.turn()).toMatchObject({ status: "failed", problem });
  expect(await chat.turn()).toMatchObject({ status: "done" });
});

test("with a broken config.toml nothing is sent until it is mended", async () => {
  const { chat, model, sandbox, session } = await startChat();
  const file = path.join(sandbox.codexHome, "config.toml");
  const sound = readFileSync(file, "utf8");
  appendFileSync(file, "\n= broken");
  await chat.send("Not so fast");
  expect(session.configuration.notices).toEqual([
    { blocking: true, text: expect.stringContaining("config.toml:") },
  ]);
  expect([chat.view.outbox[0].state, model.requests.length]).toEqual(["held", 0]);

  writeFileSync(file, sound);
  await chat.thread.courier.sendNow(chat.view.outbox[0].id);
  await chat.idle();
  expect([session.configuration.notices, copiesOf(model.last, "Not so fast")]).toEqual([[], 1]);
});

test.runIf(process.platform === "linux")(
  "a sandbox that cannot start is explained, and its failures are not folded away",
  async () => {
    const { model, sandbox } = await scriptedSandbox();
    const refusing = `#!/bin/sh\n[ "$1" = --help ] && echo --argv0 --perms --as-pid-1 --ro-bind-fd && exit\necho "bwrap: No permissions to create a new namespace" >&2; exit 1`;
    writeFileSync(path.join(sandbox.home, "bwrap"), refusing, { mode: 0o755 });
    sandbox.env.PATH = [sandbox.home, sandbox.env.PATH].join(path.delimiter);
    const { session, show } = await openSession(sandbox);
    const chat = await show();
    model.script(run("ls"));
    await chat.turn();
    expect(session.configuration.notices).toMatchObject([
      { text: expect.stringMatching(/user namespaces.*Full access/) },
    ]);
    expect(chat.rowsOf("command")).toMatchObject([{ status: "failed", looks: undefined }]);
  },
);

test("a message to a deleted folder is held", async () => {
  const { chat, sandbox } = await startChat();
  rmSync(sandbox.workspace, { recursive: true });
  await chat.send("Hello?");
  expect(chat.view.outbox).toMatchObject([{ text: "Hello?", problem: expect.stringContaining("is gone") }]);
});

test("a browser sign-in gives its page, and can be cancelled", async () => {
  const { account } = (await startChat({ needsSignIn: true })).session;
  await expect.poll(() => account.signIn).toBeDefined();
  const url = await account.startSignIn({ type: "chatgpt" });
  expect(new URL(url).searchParams.get("redirect_uri")).toMatch(/^http:\/\/(localhost|127\.0\.0\.1):/);
  expect(account.signIn).toEqual({ step: "browser", url });
  await account.cancelSignIn();
  expect(account.signIn).toMatchObject({ step: "choose", error: undefined });
});

test("an API key signs in, and is kept by Codex alone", async () => {
  const { chat, session, sandbox } = await startChat({ needsSignIn: true });
  const { account } = session;
  await expect.poll(() => account.signIn).toMatchObject({ step: "choose", optional: false });
  await account.startSignIn({ type: "apiKey", apiKey: "sk-made-up-for-a-test" });
  expect(account).toMatchObject({ signIn: undefined, label: "API key" });
  await chat.turn();
  const stored = globFiles(sandbox.storage).map((file) => readFileSync(file, "utf8"));
  expect([...stored, ...session.log.lines].join()).not.toContain("made-up-for-a-test");
  await account.signOut();
  expect(account.signIn.step).toBe("choose");
});

const globFiles = (dir) =>
  readdirSync(dir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => path.join(entry.parentPath, entry.name));
