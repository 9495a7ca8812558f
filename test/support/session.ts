import path from "node:path";
import { expect, onTestFinished } from "vitest";
import { Store } from "../../src/base/store";
import { defaultContextSettings } from "../../src/context";
import { Session } from "../../src/session/session";
import { newThreadKey } from "../../src/threads";
import { testClock } from "./clock";
import { gate } from "./scriptedModel.mjs";
import { scriptedSandbox, serverOptions } from "./server";
import { textCodec } from "./textCodec";

/** One VS Code window's worth of session, without the editor. Change `settings` at any time. */
export async function openSession(
  sandbox,
  { settings = {}, server = {}, host = {}, folder, openedAs, attachToken } = {},
) {
  const reports = [];
  const unsaved = new Map();
  const clock = testClock();
  const options = serverOptions(sandbox, server);
  const live = { access: "workspace", profile: "standard", ...defaultContextSettings, ...settings };
  const session = await Session.open(
    {
      store: new Store(sandbox.storage, (problem) => reports.push(problem)),
      home: sandbox.home,
      server: { ...options, attachToken: async () => attachToken },
      settings: () => live,
      contextSettings: () => live,
      terminalSettings: () => ({ user: {}, workspace: {}, ...live.terminal }),
      worktreeSetup: () => live.worktreeSetup,
      unsavedTexts: () => unsaved,
      textCodec: textCodec(live),
      queries: {},
      workspaceFolders: () => [sandbox.workspace],
      saveBeforeTurn: async () => undefined,
      dialogs: { askAboutSaving: async () => undefined, allowLink: async () => undefined },
      clock,
      ...host,
    },
    folder ?? sandbox.workspace,
    openedAs,
  );
  let disposal;
  const close = () => (disposal ??= session.dispose());
  onTestFinished(close);

  /** Shows a thread, as a panel would. */
  const show = (key = newThreadKey()) =>
    session.threads.use(key, async (thread) => {
      const chat = drive(session, thread);
      await thread.queue.settled();
      return chat;
    });
  return { session, settings: live, unsaved, reports, clock, log: options.log, show, close };
}

/** Works a thread through its facade, as a panel does. */
function drive(session, thread) {
  const watching = thread.show();
  const events = [];
  thread.onEvent((event) => events.push(event));
  const until = (condition) =>
    new Promise((resolve) => {
      const check = () => {
        const value = condition();
        if (!value) return;
        listener.dispose();
        resolve(value);
      };
      const listener = thread.onChange(check);
      check();
    });

  const chat = {
    thread,
    key: thread.key,
    session,
    store: session.store.child("threads", thread.key),
    events,
    until,
    hide: () => watching.dispose(),
    get view() {
      return thread.status.view;
    },
    get rows() {
      return thread.transcript.rows.map((row) => thread.transcript.annotate(row));
    },
    rowsOf: (kind) => chat.rows.filter((row) => row.kind === kind),
    /** Sends the draft's attachments too, and does not wait for the turn. */
    async send(text, { steer = false } = {}) {
      thread.submit({ text, attachments: thread.draft.take(), steer, origin: "user" });
      await thread.queue.settled();
    },
    /** Sends the first message that waits in the outbox. */
    retry: () => thread.queue.sendNow(chat.view.outbox[0].id),
    async idle() {
      await until(() => !thread.status.running && !thread.status.hasPendingMessages);
      await thread.queue.settled();
      await thread.changes.settled();
    },
    /** Sends, waits for the turn to end, and returns its last row. */
    async turn(text = "Go on.") {
      await chat.send(text);
      await chat.idle();
      expect(chat.view.outbox.filter((entry) => entry.text === text)).toEqual([]);
      return chat.rowsOf("turn").at(-1);
    },
    card: () => until(() => thread.status.requests[0]),
    async answer(label, { card, values = {}, reason = "" } = {}) {
      const { id, choices } = card ?? (await chat.card());
      const choice = choices.findIndex((each) => each.label === label);
      expect(choices.map((each) => each.label)).toContain(label);
      return thread.answer(id, { choice, values, reason });
    },
  };
  return chat;
}

/** The usual start of a test: a new thread on screen, on the real Codex and a scripted model. */
export async function startChat({ settings, server, host, ...sandboxOptions } = {}) {
  const { model, sandbox } = await scriptedSandbox(sandboxOptions);
  const window = await openSession(sandbox, { settings, server, host });
  return { model, sandbox, ...window, chat: await window.show() };
}

/** Holds back the requests of one kind until `open` is called. `reached` resolves at the first. */
export async function holdRequest({ server }, method) {
  const { connection } = await server.connect();
  const [reached, released, request] = [gate(), gate(), connection.request.bind(connection)];
  connection.request = (name, params) => {
    if (name !== method) return request(name, params);
    reached.open();
    return released.then(() => request(name, params));
  };
  return { reached, open: released.open };
}

/** Kills the session's Codex, and waits until the session has noticed. */
export async function killCodex({ server }) {
  const gone = new Promise((resolve) => server.onUnlink(resolve));
  process.kill(server.pid, "SIGKILL");
  await gone;
}

/** `config.toml` tables for the MCP server that asks what it is told to. */
export const askingMcpServer = `[mcp_servers.asker]
command = ${JSON.stringify(process.execPath)}
args = [${JSON.stringify(path.join(import.meta.dirname, "askingMcpServer.mjs"))}]`;
