import { mkdir, rm } from "node:fs/promises";
import path from "node:path";
import { makeFolder } from "../../base/atomicFile";
import { statOf } from "../../base/files";
import type { TextCodec } from "../../context";
import { headOf, resolve } from "../../git/refs";
import { SUBMODULE } from "../../git/trees";
import { addWorktree, cloneSubmodule, keepCommits, patientGit } from "../../git/worktrees";
import { Base } from "./base";
import { mirror } from "./files";
import { findIncluded } from "./include";
import type { Site } from "./site";
import { commitsOf, describeStray, ownerOf, type Survey, survey } from "./survey";

export interface Start {
  /** Without one, it starts from the folder as it is. */
  branch: string | undefined;
  /** Ignored files that have to come along. */
  also: string[];
  codec: TextCodec;
}

/** It fails if anything is at the site already, so whatever is there afterwards is ours. */
async function makeRoom({ top }: Site): Promise<void> {
  await makeFolder(path.dirname(top));
  await mkdir(top);
}

export async function checkOut(site: Site, commit: string): Promise<void> {
  await makeRoom(site);
  await addWorktree(site.repository, site.top, commit);
}

/** Makes a worktree for the first time. Returns a sentence for each thing that it had to go without. */
export async function makeWorktree(site: Site, { branch, also, codec }: Start): Promise<string[]> {
  const { repository, top } = site;
  const commit = await commitFor(repository, branch);
  await makeRoom(site);
  const work = [addWorktree(repository, top, commit), readFolder(site, commit, branch)] as const;
  // After a failure too, Git must have stopped writing before the site is cleared.
  await Promise.allSettled(work);
  const [, { found, base, start }] = await Promise.all(work);
  const folder = base.folder.commits;
  if (start !== commit) await patientGit(top).run("checkout", "--quiet", "--detach", start);

  const { commits, remarks } = await fillSubmodules(site, found, start, branch);
  base.worktree.commits = commits;
  const included = await findIncluded(repository, [repository, site.folder], found.ignored, codec);
  const hasPlace = (name: string) => ownerOf(Object.keys(folder), name) in commits;
  // A branch may track a file that the folder ignores.
  const isNew = (name: string) => hasPlace(name) && !statOf(path.join(top, name));
  const copied = branch
    ? included.single.filter(isNew)
    : [...new Set([...found.names, ...included.single, ...also])];
  await mirror(repository, top, [...new Set([...copied, ...included.whole.filter(isNew)])]);
  await mkdir(site.root, { recursive: true });

  // The copies are read, and not the user's files, which may have been saved again meanwhile.
  for (const name of copied) base.worktree.files.set(name, await base.fileAt(top, name));
  base.folder.files = new Map([...(branch ? base.folder.files : []), ...base.worktree.files]);
  await base.save();
  return [...(branch ? [] : found.strays.map(describeStray)), ...remarks];
}

/** All that can be done while Git checks the files out: the folder's side of the base, and keeping its commits. */
async function readFolder(site: Site, commit: string, branch: string | undefined) {
  const { repository } = site;
  const found = await survey(repository);
  const base = Base.begin(site.data, { worktree: {}, folder: commitsOf(found) });
  const head = base.folder.commits[""] ?? commit;
  const start = branch ? commit : head;
  await keepCommits(repository, site.name, branch ? { start, folder: head } : { start });
  for (const name of found.names) {
    // A build that is running may have deleted it since.
    base.folder.files.set(name, await base.fileAt(repository, name).catch(() => null));
  }
  return { found, base, start };
}

/** Copies what `.worktreeinclude` names and a worktree that has come back lacks. */
export async function copyIncluded(site: Site, codec: TextCodec, except: Set<string>): Promise<void> {
  const { repository, folder, top } = site;
  const { single, whole } = await findIncluded(
    repository,
    [repository, folder],
    (await survey(repository)).ignored,
    codec,
  );
  const missing = new Set(
    [...single, ...whole].filter((name) => !except.has(name) && !statOf(path.join(top, name))),
  );
  await mirror(repository, top, [...missing]);
}

async function commitFor(repository: string, branch: string | undefined): Promise<string> {
  const git = patientGit(repository);
  const commit = branch ? (await resolve(git, `${branch}^{commit}`))[0] : await headOf(git);
  if (commit && /^[0-9a-f]+$/.test(commit)) return commit;
  throw new Error(
    branch
      ? `There is no branch “${branch}”.`
      : "The current branch has no commit yet. Make one, then try again.",
  );
}

/** Fills the submodules that the folder has, from the folder's own clones. Nothing is fetched. */
async function fillSubmodules(site: Site, found: Survey, start: string, branch: string | undefined) {
  const commits: Record<string, string> = { "": start };
  const remarks: string[] = [];
  for (const [prefix, { head }] of [...found.repositories].slice(1)) {
    const [source, target] = [path.join(site.repository, prefix), path.join(site.top, prefix)];
    const commit = branch ? await recordedFor(site, commits, prefix) : head;
    if (!commit) continue;
    if (!(await resolve(patientGit(source), commit))[0]) {
      remarks.push(`The submodule ${prefix} is empty, because its commit is not on this machine.`);
      continue;
    }
    if (!statOf(target.slice(0, -1))?.isDirectory()) await rm(target.slice(0, -1), { force: true });
    await cloneSubmodule(source, target, site.moduleDir(prefix), commit);
    commits[prefix] = commit;
  }
  return { commits, remarks };
}

/** The commit that the worktree's own index names for a submodule. */
async function recordedFor(
  site: Site,
  commits: Record<string, string>,
  prefix: string,
): Promise<string | undefined> {
  const outer = ownerOf(Object.keys(commits), prefix);
  const name = prefix.slice(outer.length, -1);
  const rows = await patientGit(path.join(site.top, outer)).paths(
    "ls-files",
    "--stage",
    "--",
    `:(literal)${name}`,
  );
  return rows.find((row) => row.startsWith(`${SUBMODULE} `) && row.endsWith(`\t${name}`))?.split(" ")[1];
}
