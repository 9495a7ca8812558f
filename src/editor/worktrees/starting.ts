import * as vscode from "vscode";
import { displayPath, isInside } from "../../base/paths";
import type { Session } from "../../session/session";
import type { Target, ThreadCommands } from "../chat/feature";
import { pick, showInfo } from "../shared/dialogs";
import { CLICK, isSecondClick, unlessUnderWay } from "../shared/doubleClicks";
import { unsavedFiles } from "../shared/paths";
import { folderName, type Sessions } from "../shared/sessions";
import { inAFewWords } from "./wording";

/** What a worktree begins from. Without a branch, that is the folder as it is. */
interface Start {
  branch?: string;
}

export async function askWhereToStart(session: Session): Promise<Start | undefined> {
  const problem = await session.worktrees.whyNot();
  if (problem) throw new Error(problem);
  const { git } = session.checkout;
  const [current, others] = await Promise.all([git.run("branch", "--show-current"), git.baseBranches()]);
  const onBranch = (branch: string, description?: string) => ({
    label: branch,
    description,
    iconPath: new vscode.ThemeIcon("git-branch"),
    branch,
  });
  return pick<vscode.QuickPickItem & Start>(
    [
      {
        label: `${folderName(session)} as it is now`,
        description: "with its uncommitted work",
        iconPath: new vscode.ThemeIcon("folder"),
      },
      ...(current.trim() ? [onBranch(current.trim(), "only what is committed")] : []),
      ...others.map((branch) => onBranch(branch)),
    ],
    { title: "Start the worktree from", placeHolder: "Choose a branch" },
  );
}

/** A worktree is copied from the disk, which is not what the user sees in an unsaved editor. */
export function mentionUnsaved({ folder }: Session): void {
  const names = unsavedFiles().flatMap(([file]) => (isInside(folder, file) ? displayPath(folder, file) : []));
  if (names.length === 0) return;
  void showInfo(
    `The worktree lacks your unsaved edits in ${inAFewWords(names)}. To bring them in, save and run Update Worktree.`,
  );
}

export function startCommands(sessions: Sessions) {
  const start = (target: Target, choose: (session: Session) => Promise<Start | undefined>) =>
    unlessUnderWay(target.thread, "new", async () => {
      const session = sessions.ofActiveEditor ?? target.session;
      const chosen = await choose(session);
      if (!chosen) return;
      await target.chat.open({ session, key: await session.worktrees.newThread(chosen.branch) });
      await target.chat.reveal();
      if (!chosen.branch) mentionUnsaved(session);
    });

  return {
    // A view's button gives no argument, and the second click would meet the new thread.
    newThreadInWorktree: (target) => isSecondClick(CLICK) || start(target, () => Promise.resolve({})),
    newThreadFromBranch: (target) => start(target, askWhereToStart),
  } satisfies ThreadCommands;
}
