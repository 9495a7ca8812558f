import * as vscode from "vscode";
import type { Session } from "../../session/session";
import type { Chats } from "../chat/chats";
import type { Documents } from "../chat/documents";
import type { Feature } from "../chat/feature";
import type { Sessions } from "../shared/sessions";
import { checkFeature } from "./checks";
import { goalActions, goalCommands } from "./goals";
import { notificationActions, notificationCommands } from "./notifications";
import { schedulesFeature } from "./schedules";
import { wakingFeature } from "./waking";

interface Needs {
  sessions: Sessions;
  chats: Chats;
  documents: Documents;
  secrets: vscode.SecretStorage;
}

/** The list's file is left out, since it changes with every turn. */
const SHARED_FILES = "{folder,checks,wakes,schedules,undelivered}.json";

/** Has a folder's automation and unread marks take in what another window stores, so that nothing has to poll for it. */
function followStore(sessions: Sessions, session: Session): vscode.Disposable {
  const watcher = vscode.workspace.createFileSystemWatcher(
    new vscode.RelativePattern(vscode.Uri.file(session.store.dir), SHARED_FILES),
  );
  const refresh = () =>
    session.tasks.run(() =>
      Promise.all([sessions.automationOf(session).refresh(), session.threads.unseen.refresh()]),
    );
  return vscode.Disposable.from(watcher, watcher.onDidCreate(refresh), watcher.onDidChange(refresh));
}

/** Checks, goals, waking, schedules and the notification address. */
export function automationFeature({ sessions, chats, documents, secrets }: Needs) {
  sessions.whileOpen((session) => followStore(sessions, session));
  const checks = checkFeature(sessions, documents);
  const waking = wakingFeature(sessions);
  const schedules = schedulesFeature(sessions, chats);
  return {
    actions: { ...checks.actions, ...waking.actions, ...goalActions, ...notificationActions(sessions) },
    threadCommands: {
      ...checks.threadCommands,
      ...waking.threadCommands,
      ...goalCommands,
      ...schedules.threadCommands,
    },
    globalCommands: { ...notificationCommands(sessions, secrets), ...schedules.globalCommands },
    subscriptions: [...checks.subscriptions],
  } satisfies Feature;
}
