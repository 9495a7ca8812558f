import path from "node:path";
import { expect, onTestFinished } from "vitest";
import { Store } from "../../src/base/store";
import { defaultContextSettings } from "../../src/context";
import { newThreadKey } from "../../src/session/openThreads";
import { Session } from "../../src/session/session";
import { annotate, threadView } from "../../src/threads/view";
import { scriptedSandbox, serverOptions } from "./server";
import { textCodec } from "./textCodec";

/** One VS Code window's worth of session, without the editor. Change `settings` at any time. */
export async function openSession(
  sandbox,
  { settings = {}, server = {}, host = {}, folder, openedAs, attachToken } = {},
) {
  const reports = [];
  const unsaved = new Map();
  const live = { access: "workspace", profile: "standard", ...defaultContextSettings, ...settings };
  const session = await Session.open(
    {
      store: new Store(sandbox.storage, (problem) => reports.push(problem)),
      home: sandbox.home,
      server: { ...serverOptions(sandbox, server), attachToken: async () => attachToken },
      settings: () => live,
      contextSettings: () => live,
      unsavedTexts: () => unsaved,
      textCodec: textCodec(live),
      queries: {},
      workspaceFolders: () => [sandbox.workspace],
      saveBeforeTurn: async () => undefined,
      allowLink: async () => undefined,
      idleMs: { thread: 60_000, server: 60_000 },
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
      const chat = drive(thread, thread.watch());
      await thread.courier.exclusively(async () => undefined);
      return chat;
    });
  return { session, settings: live, unsaved, reports, show, close };
}

function drive(thread, watching) {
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
    until,
    hide: () => watching.dispose(),
    get view() {
      return threadView(thread);
    },
    get rows() {
      return thread.timeline.transcript.rows.map((row) => annotate(thread, row));
    },
    rowsOf: (kind) => chat.rows.filter((row) => row.kind === kind),
    /** Sends the draft's attachments too, and does not wait for the turn. */
    send: (text, { steer = false } = {}) => thread.courier.send(text, thread.draft.take(), steer),
    async idle() {
      await until(() => !thread.turns.running && chat.view.outbox.every(({ state }) => state === "held"));
      await thread.courier.exclusively(async () => undefined);
      await thread.changes.settled();
    },
    /** Sends, waits for the turn to end, and returns its last row. */
    async turn(text = "Go on.") {
      await chat.send(text);
      await chat.idle();
      expect(chat.view.outbox.filter((entry) => entry.text === text)).toEqual([]);
      return chat.rowsOf("turn").at(-1);
    },
    card: () => until(() => thread.requests.cards[0]),
    async answer(label, { card, values = {}, reason = "" } = {}) {
      const { id, choices } = card ?? (await chat.card());
      const choice = choices.findIndex((each) => each.label === label);
      expect(choices.map((each) => each.label)).toContain(label);
      return thread.requests.answer(id, { choice, values, reason });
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
