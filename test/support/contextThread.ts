import path from "node:path";
import { fork, rewind } from "../../src/threads/lifecycle";
import { compact, review, setOtherFolders } from "../../src/threads/operations";
import { gate, say } from "./scriptedModel.mjs";
import { scriptedSandbox, serverOptions } from "./server";
import { openSession } from "./session";
import { userServer } from "./userServer";

/**
 * A thread on screen, for tests of what the model knows: each step resolves to the model's last request.
 * `folder` and `others` are folders of the sandbox's workspace, and all paths are relative to that.
 */
export async function contextThread({
  settings,
  folder = ".",
  others = [],
  queries,
  prepare,
  attach,
  ...options
} = {}) {
  const { model, sandbox } = await scriptedSandbox(options);
  await prepare?.(sandbox);
  const at = (name) => path.join(sandbox.workspace, name);
  const usersOwn = attach && (await userServer(sandbox));
  const host = {
    ...(usersOwn && {
      server: {
        ...serverOptions(sandbox, { transport: "attach", serverUrl: usersOwn.url }),
        attachToken: async () => usersOwn.token,
      },
    }),
    queries,
    workspaceFolders: () => [folder, ...others].map(at),
    allowLink: async () => t.allowLink,
  };
  let window = await openSession(sandbox, { settings, host, folder: at(folder) });
  const turnIds = () => t.chat.rowsOf("user").map(({ turnId }) => turnId);
  const then = async (step) => {
    await step;
    return t.settled();
  };

  const t = {
    model,
    sandbox,
    path: at,
    chat: await window.show(),
    /** The user's answer about an AGENTS.md that links outside. */
    allowLink: undefined,
    get settings() {
      return window.settings;
    },
    get unsaved() {
      return window.unsaved;
    },
    get server() {
      return window.session.server;
    },
    get context() {
      return window.session.checkout.context;
    },
    get thread() {
      return t.chat.thread.context;
    },
    /** What the transcript says was synced with the last message. */
    get summary() {
      return t.chat.rowsOf("user").at(-1).synced ?? { changes: [], warnings: [] };
    },

    async settled() {
      await t.chat.idle();
      return model.last;
    },
    send(text = "Go on.", { files = [] } = {}) {
      for (const label of files) t.chat.thread.draft.attach({ kind: "file", label, path: at(label) });
      return then(t.chat.turn(text));
    },
    /** Starts a turn, and steers it after `change`. */
    async steer(change, text) {
      const [arrived, finish] = [gate(), gate()];
      model.script(() => (arrived.open(), say(["Working", finish])));
      await t.chat.send("Start.");
      await arrived;
      await t.chat.until(() => t.chat.view.outbox.length === 0);
      change();
      await t.chat.send(text, { steer: true });
      return then(finish.open());
    },
    compact: () => then(compact(t.chat.thread)),
    review: () => then(review(t.chat.thread, { type: "custom", instructions: "Look it over." })),
    revert: (turns = 1) => rewind(t.chat.thread, turnIds().at(-turns)),
    async fork(turn) {
      t.chat = await window.show(await fork(t.chat.thread, turnIds().at(turn)));
    },
    /** Closes the window and opens it again. */
    async restart(whileClosed) {
      await window.close();
      whileClosed?.();
      window = await openSession(sandbox, { settings: window.settings, host, folder: at(folder) });
      t.chat = await window.show(t.chat.key);
    },
    commands: () => t.chat.thread.turns.terminals(),
    endCommands: async () =>
      t.chat.thread.turns.endCommands((await t.commands()).map(({ itemId }) => itemId)),

    linkQuestions: () => t.thread.linkQuestions(),
    inspect: async () => t.thread.inspect(await t.chat.thread.readContext()),
    row: async (label) => (await t.inspect()).sources.find((source) => source.label === label),
    act: async (label, action) => t.thread.act((await t.row(label)).id, action),
    pin: (name) => t.thread.pin(at(name)),
  };
  if (others.length > 0) await setOtherFolders(t.chat.thread, others.map(at));
  return t;
}
