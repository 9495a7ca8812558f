import * as vscode from "vscode";
import { actions, type PanelCommand, type PanelMessage } from "../../messages/actions";
import { listHistory } from "../../session/history";
import type { Session } from "../../session/session";
import { UnfitAnswer } from "../../threads/approvals/prompt";
import { inspect } from "../../threads/view";
import { answerCard } from "../approvals/answering";
import type { Chat } from "../chat/chat";
import { returningFocus } from "../chat/focus";
import { runCommand } from "../commands";
import { signIn } from "../setup/signIn";
import { uriOf } from "../shared/paths";
import type { Target } from "../target";
import { composerActions } from "./composer";
import type { Handlers } from "./handlers";
import { transcriptActions } from "./transcript";

const MAX_DISMISSED_NOTICES = 20;

/** The panel's commands that open a quick pick or an input box. */
const asking = new Set<PanelCommand>([
  "pickFolder",
  "addFolderToThread",
  "renameThread",
  "pickModel",
  "showStatus",
  "showMcpServers",
  "showSkills",
  "remember",
  "attachImage",
  "setServerToken",
]);

const handlers: Handlers = {
  ...composerActions,
  ...transcriptActions,

  signIn: ({ chat, thread }, { method }) => returningFocus(chat, () => signIn(thread.session, method)),
  setUpSandbox: ({ thread }, { mode }) => thread.session.windowsSandbox.setUp(mode),
  dismissNotice: ({ thread }, { text }) =>
    thread.session.remember(({ dismissedNotices }) => ({
      dismissedNotices: [...dismissedNotices, text].slice(-MAX_DISMISSED_NOTICES),
    })),
  hook: async ({ thread: { session } }, { id, action }) => {
    if (action === "trust") return session.hooks.trust(id);
    const hook = session.hooks.view.find((each) => each.id === id);
    if (hook) await vscode.window.showTextDocument(uriOf(hook.file));
  },
  dismissHooks: ({ thread }) => thread.session.hooks.dismiss(),

  setTyped: ({ thread }, { id, text }) => thread.requests.setTyped(id, text),
  answer: ({ thread }, { id, answer }) =>
    answerCard(thread, id, answer).then(
      () => ({}),
      (error: unknown) => {
        if (error instanceof UnfitAnswer) return error.problems;
        throw error;
      },
    ),
  openProposal: ({ app }, { id, path }) => app.proposals.open(id, path),
  stopCommand: ({ thread }, { id }) => thread.turns.endCommands([id]),
  goal: ({ thread }, { action }) => thread.goal[action](),

  history: ({ thread }, query) => listHistory(thread.session, query),
  openThread: async ({ chat, thread }) => {
    await chat.open({ session: thread.session, key: thread.key });
    await chat.reveal();
  },

  inspect: async ({ thread }) => (await inspect(thread)).view,
  sourceText: async ({ thread }, { id }) => (await inspect(thread)).textOf(id),
  changeSource: async ({ thread }, { id, action }) => {
    await thread.context.act(id, action);
    thread.session.contextChanged();
  },
};

/** Carries out what a panel asks for, once it has passed its schema. */
export async function perform(
  chat: Chat,
  session: Session | undefined,
  { name, args, thread: key }: Extract<PanelMessage, { type: "action" }>,
): Promise<unknown> {
  const place = session && key ? { session, key } : undefined;
  if (name === "command") {
    const { command, argument } = actions.command.parse(args);
    const run = () => runCommand(command, chat, place, argument);
    return asking.has(command) ? returningFocus(chat, run) : run();
  }
  const parsed = actions[name].parse(args);
  const handler = handlers[name] as (target: Target, args: unknown) => unknown;
  return place?.session.threads.use(key, (thread) => handler({ app: chat.app, chat, thread }, parsed));
}
