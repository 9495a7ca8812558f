import * as vscode from "vscode";
import { errorMessage } from "../base/errors";
import { actions, type PanelCommand } from "../messages/actions";
import type { ActionMessage, Chat } from "./chat/chat";
import type { Chats } from "./chat/chats";
import type { Actions, GlobalCommands, Target, ThreadCommands } from "./chat/feature";
import { returningFocus } from "./chat/focus";
import { showFailure } from "./shared/dialogs";
import type { Place } from "./shared/sessions";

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
  "setGoal",
  "setNotificationAddress",
  "attachImage",
  "setServerToken",
  "newThreadFromBranch",
  "pickWorktreeStart",
  "createBranch",
  "showWorktrees",
  "setCheck",
]);

export interface Handlers {
  actions: Actions;
  threadCommands: ThreadCommands;
  globalCommands: GlobalCommands;
}

/** Keeps the place's thread open while a handler works on it. */
const onThread = (chat: Chat, { session, key }: Place, handle: (target: Target) => unknown) =>
  session.threads.use(key, (thread) => handle({ chat, session, key, thread }));

export async function runCommand(
  handlers: Handlers,
  name: string,
  chat: Chat,
  place: Place | undefined,
  ...args: unknown[]
) {
  const [argument, more] = args;
  const global = handlers.globalCommands[name];
  if (global) await global(argument);
  else if (place) {
    await onThread(chat, place, (target) => handlers.threadCommands[name]?.(target, argument, more));
  }
  // There is no trusted folder, and the panel says so.
  else await chat.reveal();
}

/** Carries out what a panel asks for, once it has passed its schema. */
export async function perform(
  handlers: Handlers,
  chat: Chat,
  place: Place | undefined,
  { name, args }: ActionMessage,
): Promise<unknown> {
  if (name === "command") {
    const { command, argument } = actions.command.parse(args);
    const run = () => runCommand(handlers, command, chat, place, argument);
    return asking.has(command) ? returningFocus(chat, run) : run();
  }
  const parsed = actions[name].parse(args);
  const handler = handlers.actions[name] as (target: Target, args: unknown) => unknown;
  return place && onThread(chat, place, (target) => handler(target, parsed));
}

export function registerCommands(handlers: Handlers, chats: Chats): vscode.Disposable[] {
  return Object.keys({ ...handlers.threadCommands, ...handlers.globalCommands }).map((name) =>
    vscode.commands.registerCommand(`codexThreads.${name}`, async (...args: unknown[]) => {
      const chat = chats.current;
      // A chat that took the focus back now would close whatever this command asks.
      for (const each of chats.all) each.wantsFocusBack = false;
      try {
        await runCommand(handlers, name, chat, await chat.locate(), ...args);
      } catch (error) {
        showFailure(errorMessage(error));
      }
    }),
  );
}
