import * as vscode from "vscode";
import type { Chats } from "../chat/chats";
import type { Target } from "../chat/feature";
import { inert } from "../shared/dialogs";
import { unlessUnderWay } from "../shared/doubleClicks";
import { worktreeOf } from "./needs";
import { branchNameFor } from "./wording";

export const createBranch = (target: Target, chats: Chats) =>
  unlessUnderWay(target.thread, "branch", async () => {
    const { session, thread } = target;
    const worktree = worktreeOf(thread);
    session.worktrees.requireQuiet(thread);
    await Promise.all([worktree.present(), thread.transcript.loadUntil(() => true)]);
    const name = await vscode.window.showInputBox({
      title: "Create Branch",
      prompt: "It keeps this worktree's commits, and can be checked out in your folder.",
      value: branchNameFor(thread.status.title) || worktree.name,
      async validateInput(typed) {
        const problem = await worktree.branch.whyNot(typed.trim());
        return problem && inert(problem);
      },
    });
    if (!name) return;
    await thread.commit.beginBranch(name.trim());
    await chats.goTo(target, thread.commit.view ? "commit" : "composer");
  });
