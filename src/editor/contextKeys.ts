import * as vscode from "vscode";
import { openRequests } from "./approvals/openRequests";
import type { Chats } from "./chat/chats";
import type { Sessions } from "./shared/sessions";

function read(sessions: Sessions, chats: Chats): Record<string, boolean> {
  const { thread } = chats.current;
  const requests = openRequests(sessions);
  const changes = thread?.changes.summary();
  const worktree = thread?.checkout.worktree;
  const canUndo = (kind: string) =>
    !!worktree?.transfers.some((each) => each.kind === kind && !each.isUndone);
  return {
    hasFolder: sessions.all.length > 0,
    threadStarted: thread?.status.started ?? false,
    threadArchived: thread?.status.unavailable?.cause === "archived",
    threadClosed: !!thread?.status.unavailable,
    turnRunning: !!(thread?.status.turn ?? thread?.status.followUpStep),
    hasCheck:
      !!thread && sessions.all.some((each) => sessions.automationOf(each).checks.commandOf(thread.key)),
    hasBackground: !!thread?.status.background.length,
    hasChanges: !!changes && changes.fileCount + changes.unsureCount > 0,
    hasUndone: changes?.state === "undone" || changes?.state === "partlyUndone",
    inWorktree: !!worktree,
    worktreeReady: !!worktree?.isPresent,
    canUndoApply: canUndo("apply"),
    canUndoUpdate: canUndo("update"),
    hasRequest: requests.length > 0,
    hasProposal: requests.some(({ card }) => card.files.length),
    proposesSeveralFiles: requests.some(({ card }) => card.files.length > 1),
    hasActivity: sessions.all.some(({ threads }) => Object.keys(threads.activity).length),
    signedIn: sessions.all.some(({ account }) => account.label),
  };
}

/** The manifest enables each command by these. */
export function publishContextKeys(sessions: Sessions, chats: Chats): vscode.Disposable {
  const published = new Map<string, boolean>();
  return chats.onChange(() => {
    for (const [key, value] of Object.entries(read(sessions, chats))) {
      if (value === (published.get(key) ?? false)) continue;
      published.set(key, value);
      void vscode.commands.executeCommand("setContext", `codexThreads.${key}`, value);
    }
  });
}
