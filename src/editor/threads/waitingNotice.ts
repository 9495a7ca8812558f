import * as vscode from "vscode";
import type { Thread } from "../../threads";
import { inert } from "../shared/dialogs";

/**
 * Shows `message` for as long as the thread waits out of sight. It is a progress notification, the only kind that
 * an extension can take back. That kind has no buttons of ours, so a link leads to the thread.
 */
export async function showWhileWaiting(thread: Thread, message: string): Promise<void> {
  const show = `command:codexThreads.showWaitingThread?${encodeURIComponent(JSON.stringify([{ key: thread.key }]))}`;
  const options = {
    location: vscode.ProgressLocation.Notification,
    title: `${inert(message)} · [Show](${show})`,
  };
  await vscode.window.withProgress(options, (progress) => {
    // A bar with no known end would keep moving, and the editor drawing.
    progress.report({ increment: 100 });
    return new Promise<void>((resolve) => {
      const check = () => {
        if (thread.status.activity === "waiting" && !thread.status.shown) return;
        listening.dispose();
        resolve();
      };
      const listening = thread.onChange(check);
      check();
    });
  });
}
