import { headOf, resolve } from "../../git/refs";
import { readStatus } from "../../git/status";
import { keepCommits, patientGit, refOf } from "../../git/worktrees";
import type { Site } from "./site";

/**
 * After an Update, has the worktree's `HEAD` follow the folder's, so that the folder's new commits do not look like
 * uncommitted work there. It stays where the worktree has a commit, a branch or something staged of its own.
 */
export async function followHead({ name, top, repository }: Site): Promise<void> {
  const git = patientGit(top);
  const [{ head, branch, hasStaged }, [followed, start], theirs] = await Promise.all([
    readStatus(git),
    resolve(git, refOf(name, "followed"), refOf(name, "start")),
    headOf(patientGit(repository)),
  ]);
  if (branch ?? (hasStaged || !theirs || head === theirs || ![followed, start].includes(head))) return;
  await keepCommits(repository, name, { followed: theirs });
  await git.run("reset", "--quiet", "--mixed", theirs);
}
