import * as vscode from "vscode";
import type { Target } from "../chat/feature";
import { unlessUnderWay } from "../shared/doubleClicks";
import { worktreeOf } from "./needs";

/** Throws, with the next step, if there are no files to open. */
async function onDisk({ thread }: Target) {
  const worktree = worktreeOf(thread);
  if (!worktree.isPresent && thread.status.unavailable?.cause === "archived") {
    throw new Error("This thread is archived. Restore it to bring its worktree back.");
  }
  await worktree.present();
  return worktree.site;
}

/** Shows the worktree's terminal, and makes one if it has none. */
export const openTerminal = (target: Target) =>
  unlessUnderWay(target.thread, "terminal", async () => {
    const { name, root } = await onDisk(target);
    const open = vscode.window.terminals.find((each) => each.name === name && !each.exitStatus);
    (open ?? vscode.window.createTerminal({ name, cwd: root })).show();
  });

export const openWindow = (target: Target) =>
  unlessUnderWay(target.thread, "window", async () => {
    const folder = vscode.Uri.file((await onDisk(target)).root);
    await vscode.commands.executeCommand("vscode.openFolder", folder, {
      forceNewWindow: true,
      noRecentEntry: true,
    });
  });
