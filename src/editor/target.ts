import type { Thread } from "../threads/thread";
import type { App } from "./app";
import type { Chat } from "./chat/chat";

/** What an action or a command works on. The thread is not always the one that the chat shows. */
export interface Target {
  app: App;
  chat: Chat;
  thread: Thread;
}
