import { existsSync } from "node:fs";
import path from "node:path";
import { textOf } from "../base/files";

/**
 * The Git directory of a repository, worktree or submodule whose top is this folder. It has to have a `HEAD`, because
 * Codex's sandbox creates an empty `.git` in the workspace while a command runs.
 */
export function ownGitDir(folder: string): string | undefined {
  const dotGit = path.join(folder, ".git");
  const gitDir = path.resolve(folder, /^gitdir: (.+)/.exec(textOf(dotGit))?.[1]?.trim() ?? dotGit);
  return existsSync(path.join(gitDir, "HEAD")) ? gitDir : undefined;
}

/** The Git directory that all the worktrees of a repository share. */
export function commonDirOf(top: string): string | undefined {
  const gitDir = ownGitDir(top);
  return gitDir && path.resolve(gitDir, textOf(path.join(gitDir, "commondir")).trim());
}

/** The top of the repository that a folder is in. Finding it starts no process. */
export function topOf(folder: string): string | undefined {
  const parent = path.dirname(folder);
  return ownGitDir(folder) ? folder : parent === folder ? undefined : topOf(parent);
}

/** By what Git keeps in its directory while one is under way. */
const operations = {
  MERGE_HEAD: "merge",
  CHERRY_PICK_HEAD: "cherry-pick",
  REVERT_HEAD: "revert",
  BISECT_LOG: "bisection",
  "rebase-merge": "rebase",
  "rebase-apply": "rebase",
} as const;
export type Operation = (typeof operations)[keyof typeof operations];

/** The operations that Git has begun and the user has yet to finish or abort. */
export const unfinishedIn = (gitDir: string): Operation[] =>
  Object.entries(operations).flatMap(([file, name]) => (existsSync(path.join(gitDir, file)) ? name : []));
