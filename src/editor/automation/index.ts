import * as vscode from "vscode";
import type { Session } from "../../session/session";
import type { Chats } from "../chat/chats";
import type { Feature } from "../chat/feature";
import type { Sessions } from "../shared/sessions";
import { wakingFeature } from "./waking";
import { goalActions, goalCommands } from "./goals";

interface Needs {
  sessions: Sessions;
  chats: Chats;
}

/** Has a folder's automation read what another window stores, so that nothing has to poll for it. */
function followStore(sessions: Sessions, session: Session): vscode.Disposable {
  const watcher = vscode.workspace.createFileSystemWatcher(
    new vscode.RelativePattern(vscode.Uri.file(session.store.dir), "*.json"),
  );
  const refresh = () => session.tasks.run(() => sessions.automationOf(session).refresh());
  return vscode.Disposable.from(watcher, watcher.onDidCreate(refresh), watcher.onDidChange(refresh));
}

/** Checks, goals, waking, schedules and the notification address. */
export function automationFeature({ sessions }: Needs) {
  sessions.whileOpen((session) => followStore(sessions, session));
  const waking = wakingFeature(sessions);
  return {
    actions: { ...waking.actions, ...goalActions },
    threadCommands: { ...waking.threadCommands, ...goalCommands },
    globalCommands: {},
    subscriptions: [],
  } satisfies Feature;
}
