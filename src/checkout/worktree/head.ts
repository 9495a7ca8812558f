import path from "node:path";
import { ownGitDir } from "../../git/gitDir";
import { headOf, resolve } from "../../git/refs";
import { readStatus } from "../../git/status";
import { keepCommits, patientGit, refOf } from "../../git/worktrees";
import type { Base } from "./base";
import type { Site } from "./site";

const FETCH = ["fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--update-shallow"];

/**
 * After an Update, has the worktree's `HEAD` follow the folder's, so that the folder's new commits do not look like
 * uncommitted work there. It stays where the worktree has a commit, a branch or something staged of its own. The same
 * goes for each submodule, which a commit in the worktree would otherwise set back.
 */
export async function followHead(site: Site, base: Base): Promise<void> {
  for (const [prefix, start] of Object.entries(base.worktree.commits)) {
    const [own, source] = [path.join(site.top, prefix), path.join(site.repository, prefix)];
    if (!ownGitDir(source) || (prefix && !site.hasOwnModule(prefix))) continue;
    const git = patientGit(own);
    const [{ head, branch, hasStaged }, [followed], theirs] = await Promise.all([
      readStatus(git),
      resolve(git, refOf(site.name, "followed")),
      headOf(patientGit(source)),
    ]);
    if (branch ?? (hasStaged || !theirs || head === theirs || ![followed, start].includes(head))) continue;
    // The files have arrived by now, so a submodule that cannot be fetched from is no failure of the Update.
    const fetch = () => git.run(...FETCH, source, "HEAD").catch(() => undefined);
    if (prefix && (await fetch()) === undefined) continue;
    await keepCommits(own, site.name, { followed: theirs });
    await git.run("reset", "--quiet", "--mixed", theirs);
  }
}
