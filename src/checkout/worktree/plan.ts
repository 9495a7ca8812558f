import { randomBytes } from "node:crypto";
import path from "node:path";
import { displayPath, isInside, realPath } from "../../base/paths";
import { Git } from "../../git/git";
import { topOf } from "../../git/gitDir";
import { headOf } from "../../git/refs";
import { ignoredAmong } from "../../git/trees";
import type { WorktreeRecord } from "./records";

/** Not the extension's storage, which is deleted with the extension, and on macOS has a space that trips up builds. */
export const worktreesDir = (home: string): string =>
  realPath(path.join(home, ".codex-threads", "worktrees"));

/** Why a folder can have no worktree, with the next step. */
export async function whyNoWorktree(folder: string, home: string): Promise<string | undefined> {
  const top = topOf(folder);
  if (!top) {
    return "A worktree needs a Git repository. Run “Git: Initialize Repository” and make a first commit.";
  }
  if (isInside(top, worktreesDir(home))) {
    return `Worktrees are kept in ${worktreesDir(home)}, which is inside the repository ${top}. Give this folder a repository of its own.`;
  }
  if (!(await headOf(new Git(top)))) return "A worktree needs a first commit. Make one, then try again.";
  const isIgnored = top !== folder && (await ignoredAmong(top, [displayPath(top, folder)])).size > 0;
  return isIgnored
    ? `The repository ${top} ignores this folder. Give it a repository of its own.`
    : undefined;
}

/** Names a new worktree and gives it a place. Nothing is written. Throws, with the next step, if there can be none. */
export async function planWorktree(
  folder: string,
  home: string,
  startsFrom?: string,
): Promise<WorktreeRecord> {
  const problem = await whyNoWorktree(folder, home);
  if (problem) throw new Error(problem);
  const top = topOf(folder) ?? folder;
  // Git names its own record of a worktree after it, and would change any other character.
  const stem =
    path
      .basename(top)
      .replace(/[^\w-]+/g, "-")
      .replace(/^-+|-+$/g, "")
      .slice(0, 30) || "worktree";
  return {
    top: path.join(worktreesDir(home), `${stem}-${randomBytes(3).toString("hex")}`),
    subfolder: top === folder ? "" : displayPath(top, folder),
    startsFrom,
    state: "planned",
    usedAt: Date.now(),
    remarks: [],
  };
}
