import path from "node:path";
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
    dialogs: { askAboutSaving: async () => undefined, allowLink: async () => t.allowLink },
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
    /** A second reader of the thread's stored context. */
    get thread() {
      return t.context.thread(t.chat.store);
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
    compact: () => then(t.chat.thread.compact()),
    review: () => then(t.chat.thread.review({ type: "custom", instructions: "Look it over." })),
    async revert(turns = 1) {
      await t.chat.thread.rewind(turnIds().at(-turns), { conversation: true });
      t.chat.thread.draft.take();
    },
    async fork(turn) {
      t.chat = await window.show(await t.chat.thread.fork(turnIds().at(turn)));
    },
    /** Closes the window and opens it again. */
    async restart(whileClosed) {
      await window.close();
      whileClosed?.();
      window = await openSession(sandbox, { settings: window.settings, host, folder: at(folder) });
      t.chat = await window.show(t.chat.key);
    },
    commands: () => t.chat.thread.listCommands(),
    endCommands: async () => t.chat.thread.stopBackground((await t.commands()).map(({ itemId }) => itemId)),

    linkQuestions: () => t.thread.linkQuestions(),
    inspect: () => t.chat.thread.context.inspect(),
    row: async (label) => (await t.inspect()).sources.find((source) => source.label === label),
    act: async (label, action) => t.chat.thread.context.change((await t.row(label)).id, action),
    pin: (name) => t.chat.thread.context.pin(at(name)),
  };
  if (others.length > 0) await t.chat.thread.setOtherFolders(others.map(at));
  return t;
}
