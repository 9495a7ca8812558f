import * as vscode from "vscode";
import { errorMessage } from "../../base/errors";
import type { App } from "../app";
import type { Chat, Place } from "../chat/chat";
import { showFailure } from "../shared/dialogs";
import { codexCommands } from "./codex";
import { editorCommands } from "./editor";
import { memoryCommands } from "./memory";
import { threadCommands } from "./threads";
import { turnCommands } from "./turns";
import type { ThreadCommand, WindowCommand } from "./types";
import { windowCommands } from "./window";

const onThread = {
  ...threadCommands,
  ...turnCommands,
  ...editorCommands,
  ...memoryCommands,
  ...codexCommands,
};
type CommandName = keyof typeof onThread | keyof typeof windowCommands;

export async function runCommand(
  name: CommandName,
  chat: Chat,
  place: Place | undefined,
  argument: unknown,
  more?: unknown,
): Promise<void> {
  const { app } = chat;
  const onWindow = (windowCommands as Partial<Record<CommandName, WindowCommand>>)[name];
  const command = (onThread as Partial<Record<CommandName, ThreadCommand>>)[name];
  if (onWindow) await onWindow(app, argument);
  else if (place) {
    await place.session.threads.use(place.key, (thread) => command?.({ app, chat, thread }, argument, more));
  }
  // The panel says what is missing.
  else await chat.reveal();
}

export function registerCommands(app: App): vscode.Disposable[] {
  const names = [...Object.keys(onThread), ...Object.keys(windowCommands)] as CommandName[];
  return names.map((name) =>
    vscode.commands.registerCommand(`codexThreads.${name}`, async (argument: unknown, more: unknown) => {
      const chat = app.chats.current;
      // A chat that took the focus back now would close what this command asks.
      for (const each of app.chats.all) each.wantsFocusBack = false;
      try {
        await runCommand(name, chat, await chat.locate(), argument, more);
      } catch (error) {
        showFailure(errorMessage(error));
      }
    }),
  );
}
