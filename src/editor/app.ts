import path from "node:path";
import * as vscode from "vscode";
import { Store } from "../base/store";
import type { PanelCommand } from "../messages/actions";
import { approvalsFeature } from "./approvals";
import { automationFeature } from "./automation";
import { chatFeature } from "./chat";
import { Chats } from "./chat/chats";
import { Documents } from "./chat/documents";
import { commentsFeature } from "./comments";
import { contextFeature } from "./context";
import { publishContextKeys } from "./contextKeys";
import { type Handlers, perform, registerCommands, runCommand } from "./dispatch";
import { editsFeature } from "./edits";
import { createAutomationHost, createHost } from "./host";
import { listFeature } from "./list";
import { reviewFeature } from "./review";
import { EditorBuffers } from "./review/unsaved/buffers";
import { setupFeature } from "./setup";
import { Installer } from "./setup/installer";
import { type Place, Sessions } from "./shared/sessions";
import { threadsFeature } from "./threads";
import { worktreesFeature } from "./worktrees";

/** Builds the features, each from what it needs. Returns the shutdown, which has to be waited for. */
export function startApp(context: vscode.ExtensionContext): () => Promise<unknown> {
  const { extensionUri, storageUri, globalStorageUri, workspaceState, globalState, secrets } = context;
  const log = vscode.window.createOutputChannel("Codex Threads", { log: true });
  const installDir = path.join(globalStorageUri.fsPath, "codex");
  // VS Code keeps unsaved edits for each workspace, so what we know of them is kept in the same way.
  const workspaceStore = storageUri && new Store(storageUri.fsPath, (problem) => log.warn(problem));
  const buffers = new EditorBuffers(workspaceStore, log);
  const sessions = new Sessions(
    createHost(context, { installDir, buffers, log }),
    createAutomationHost(secrets),
  );
  const installer = new Installer(installDir, sessions);
  const chats: Chats = new Chats({
    sessions,
    installer,
    extensionUri,
    workspaceState,
    log,
    perform: (chat, place, message) => perform(handlers, chat, place, message),
  });

  const runOn = (place: Place, command: string): Promise<void> =>
    runCommand(handlers, command, chats.current, place);

  const documents = new Documents();
  const reviewing = reviewFeature({ sessions, chats });
  const features = [
    chatFeature({ chats, documents }),
    threadsFeature({ sessions, chats, globalState }),
    approvalsFeature({ sessions, chats }),
    contextFeature({ sessions, chats }),
    reviewing,
    commentsFeature({ sessions, chats, workspaceStore }),
    editsFeature({ sessions, chats }),
    setupFeature({ sessions, installer, secrets, log }),
    listFeature({ sessions, chats, runOn }),
    worktreesFeature({ sessions, chats, review: reviewing.lent }),
    automationFeature({ sessions, chats, documents, secrets }),
  ] as const;
  const [chat, threads, approvals, sources, review, comments, edits, setup, list, worktrees, automation] =
    features;
  const threadCommands = {
    ...threads.threadCommands,
    ...sources.threadCommands,
    ...review.threadCommands,
    ...comments.threadCommands,
    ...setup.threadCommands,
    ...worktrees.threadCommands,
    ...automation.threadCommands,
  };
  const globalCommands = {
    ...chat.globalCommands,
    ...threads.globalCommands,
    ...approvals.globalCommands,
    ...sources.globalCommands,
    ...comments.globalCommands,
    ...edits.globalCommands,
    ...setup.globalCommands,
    ...list.globalCommands,
    ...worktrees.globalCommands,
    ...automation.globalCommands,
  };
  // The types fail here if the panel can ask for an action or a command that no feature has.
  const handlers: Handlers = {
    actions: {
      ...chat.actions,
      ...threads.actions,
      ...approvals.actions,
      ...sources.actions,
      ...review.actions,
      ...comments.actions,
      ...setup.actions,
      ...worktrees.actions,
      ...list.actions,
      ...automation.actions,
    },
    threadCommands: threadCommands satisfies Record<
      Exclude<PanelCommand, keyof typeof globalCommands>,
      unknown
    >,
    globalCommands,
  };

  context.subscriptions.push(
    buffers,
    sessions,
    chats,
    ...features.flatMap<{ dispose(): unknown }>(({ subscriptions }) => subscriptions),
    ...registerCommands(handlers, chats),
    publishContextKeys(sessions, chats),
  );
  return () => Promise.all([buffers.flush(), sessions.closeAll()]);
}
