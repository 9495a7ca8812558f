import * as vscode from "vscode";
import type { App } from "./app";
import { openRequests } from "./approvals/answering";

function read(app: App): Record<string, boolean> {
  const { thread } = app.chats.current;
  const requests = openRequests(app);
  const changes = thread?.changes.summary();
  return {
    hasFolder: app.sessions.all.length > 0,
    threadStarted: thread?.record.value.started ?? false,
    threadArchived: thread?.unavailable?.cause === "archived",
    threadClosed: !!thread?.unavailable,
    turnRunning: !!thread?.turns.view,
    hasBackground: !!thread?.turns.leftRunning.length,
    hasChanges: !!changes?.fileCount,
    hasUndone: changes?.state === "undone" || changes?.state === "partlyUndone",
    hasRequest: requests.length > 0,
    hasProposal: requests.some(({ card }) => card.files.length),
    proposesSeveralFiles: requests.some(({ card }) => card.files.length > 1),
    hasActivity: app.sessions.all.some(({ threads }) => Object.keys(threads.activity).length),
    signedIn: app.sessions.all.some(({ account }) => account.label),
  };
}

/** The manifest enables each command by these. */
export function publishContextKeys(app: App): vscode.Disposable {
  const published = new Map<string, boolean>();
  return app.onChange(() => {
    for (const [key, value] of Object.entries(read(app))) {
      if (value === (published.get(key) ?? false)) continue;
      published.set(key, value);
      void vscode.commands.executeCommand("setContext", `codexThreads.${key}`, value);
    }
  });
}
