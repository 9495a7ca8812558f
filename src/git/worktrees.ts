import { existsSync, readdirSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { textOf } from "../base/files";
import { isSamePath } from "../base/paths";
import { Git } from "./git";

/** The user has asked for no hook to run, and we write a worktree's links again ourselves after a move. */
const SETTINGS = [
  `core.hooksPath=${process.platform === "win32" ? "NUL" : "/dev/null"}`,
  "worktree.useRelativePaths=false",
  "core.longpaths=true",
  "submodule.recurse=false",
];
const NOBODY = { NAME: "Codex Threads", EMAIL: "codex-threads@localhost" };
const IDENTITY = Object.fromEntries(
  ["AUTHOR", "COMMITTER"].flatMap((role) =>
    Object.entries(NOBODY).map(([field, value]) => [`GIT_${role}_${field}`, value]),
  ),
);
const LONGEST_CHECKOUT_MS = 30 * 60_000;

/** For work that can take as long as a checkout of the whole repository. */
export const patientGit = (folder: string, env?: NodeJS.ProcessEnv): Git =>
  new Git(folder, { env, settings: SETTINGS, timeoutMs: LONGEST_CHECKOUT_MS });

/** A submodule's config can name its files by a path that is wrong while the worktree lies aside. */
export const gitOfCheckout = (top: string): Git => patientGit(top, { GIT_WORK_TREE: top });

/**
 * The long part runs in the worktree, where it can be found if it outlives this process. A `git worktree add` that
 * failed late would also delete whatever had been made at that path since.
 */
export async function addWorktree(repository: string, top: string, commit: string): Promise<void> {
  await patientGit(repository).run("worktree", "add", "--quiet", "--detach", "--no-checkout", top, commit);
  await patientGit(top).run("-c", "checkout.workers=0", "reset", "--quiet", "--hard");
}

/** Where Git keeps the `HEAD` and index of the worktree at `top`. One that Git was killed while making has only its name. */
export function adminDirOf(commonDir: string, top: string): string | undefined {
  const all = path.join(commonDir, "worktrees");
  return (existsSync(all) ? readdirSync(all) : [])
    .map((name) => path.join(all, name))
    .find((dir) => {
      const link = textOf(path.join(dir, "gitdir")).trim();
      return link
        ? isSamePath(path.resolve(dir, link), path.join(top, ".git"))
        : path.basename(dir) === path.basename(top);
    });
}

/** `git worktree prune` would also drop the user's own worktrees whose disk is not mounted. */
export async function forgetWorktree(commonDir: string, top: string): Promise<void> {
  const admin = adminDirOf(commonDir, top);
  if (admin) await rm(admin, { recursive: true, force: true });
}

export const linkToGitDir = (top: string, gitDir: string): Promise<void> =>
  writeFile(path.join(top, ".git"), `gitdir: ${gitDir.replaceAll(path.sep, "/")}\n`);

/**
 * Fills a submodule from a clone on this machine, whose objects it shares as hard links. As a worktree of that clone,
 * it would let `git submodule update` point the user's own submodule here.
 */
export async function cloneSubmodule(
  source: string,
  top: string,
  gitDir: string,
  commit: string,
): Promise<void> {
  for (const dir of [path.dirname(gitDir), top]) await mkdir(dir, { recursive: true });
  await patientGit(top).run(
    "clone",
    "--quiet",
    "--no-checkout",
    "--origin=origin",
    `--separate-git-dir=${gitDir}`,
    "--",
    source,
    top,
  );
  const url = await patientGit(source).run("config", "--default=", "remote.origin.url");
  if (url.trim()) await patientGit(top).run("config", "--", "remote.origin.url", url.trim());
  await patientGit(top).run("checkout", "--quiet", "--force", "--detach", commit);
}

/** A commit on `HEAD` of what is staged, which nothing names yet. */
export async function commitStaged(top: string): Promise<string> {
  const git = patientGit(top, IDENTITY);
  const tree = (await git.run("write-tree")).trim();
  return (
    await git.run("commit-tree", "--no-gpg-sign", "-p", "HEAD", "-m", "Staged in a removed worktree", tree)
  ).trim();
}

export const refOf = (worktree: string, name: string): string => `refs/codex-threads/${worktree}/${name}`;

/** Keeps Git from collecting these commits. The refs are no branches, so no ordinary push sends them. */
export async function keepCommits(
  repository: string,
  worktree: string,
  commits: Record<string, string>,
): Promise<void> {
  const lines = Object.entries(commits).map(
    ([name, commit]) => `update ${refOf(worktree, name)} ${commit}\n`,
  );
  await patientGit(repository).bytes(["update-ref", "--stdin"], lines.join(""));
}

export async function releaseCommits(repository: string, worktree: string): Promise<void> {
  const git = patientGit(repository);
  const lines = await git.run("for-each-ref", "--format=delete %(refname)", refOf(worktree, ""));
  if (lines) await git.bytes(["update-ref", "--stdin"], lines);
}
