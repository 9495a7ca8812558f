import type { Disposable } from "../../base/emitter";
import type { ActionArgs, ActionName, ActionResult } from "../../messages/actions";
import type { Thread } from "../../threads";
import type { Place } from "../shared/sessions";
import type { Chat } from "./chat";

/** What an action or a command works on. The thread is not always the one that the chat shows. */
export interface Target extends Place {
  chat: Chat;
  thread: Thread;
}

/** What a panel can ask for, apart from running a command. */
export type Actions = {
  [Name in Exclude<ActionName, "command">]: (
    target: Target,
    args: ActionArgs<Name>,
  ) => Promise<ActionResult<Name>> | ActionResult<Name>;
};

/** By id, without the prefix. `argument` is whatever the caller gave: a slash command's text, or a menu's resource. */
export type ThreadCommands = Record<string, (target: Target, argument: unknown, more?: unknown) => unknown>;
/** These need no thread, and so work with no folder too. */
export type GlobalCommands = Record<string, (argument: unknown) => unknown>;

/** What one folder of `editor/` adds to the extension. */
export interface Feature {
  actions: Partial<Actions>;
  threadCommands?: ThreadCommands;
  globalCommands?: GlobalCommands;
  subscriptions: Disposable[];
}

export const textOf = (argument: unknown) =>
  typeof argument === "string" && argument.trim() ? argument : undefined;
