import { randomUUID } from "node:crypto";
import { link, mkdir } from "node:fs/promises";
import path from "node:path";
import * as z from "zod";
import { statOf } from "../../base/files";
import { MAX_IGNORED_BYTES } from "../../changes";
import { ownGitDir, unfinishedIn } from "../../git/gitDir";
import { resolve } from "../../git/refs";
import { commitStaged, gitOfCheckout, keepCommits, linkToGitDir, patientGit } from "../../git/worktrees";
import type { Base } from "./base";
import { mirror } from "./files";
import { checkOut } from "./make";
import type { Site } from "./site";
import { ownerOf, type Survey, survey } from "./survey";

const schema = z
  .object({
    at: z.number(),
    head: z.string(),
    branch: z.string().optional(),
    /** A commit of what was staged. */
    staged: z.string().optional(),
    /** The folder with the files that differed from `head`. One of `names` that it lacks had been deleted. */
    folder: z.string(),
    names: z.array(z.string()),
  })
  .nullable();
export type Saved = NonNullable<z.infer<typeof schema>>;

const documentOf = ({ data }: Site) => data.document("saved", { version: 1, schema, empty: () => null });
export const readSaved = async (site: Site): Promise<Saved | undefined> =>
  (await documentOf(site).read()) ?? undefined;
export const savedFiles = (site: Site, { folder }: Saved): string => site.data.child("saved", folder).dir;

/**
 * Saves all of a worktree that lies aside, but for ignored folders and large ignored files: its commits under a ref,
 * and its other work as plain files. Throws, with a reason that follows "because", if there is more than that.
 */
export async function save(site: Site, base: Base, written: string[]): Promise<void> {
  const { aside } = site;
  const found = await survey(aside, site.commonDir);
  await requireSavable(site, base, found);
  const { head = "", branch, hasStaged } = found.repositories.get("") ?? {};
  const staged = hasStaged ? await commitStaged(aside) : undefined;
  await keepCommits(site.repository, site.name, { head, ...(staged && { staged }) });

  const isSmall = (name: string) =>
    !name.endsWith("/") && (statOf(path.join(aside, name))?.size ?? 0) <= MAX_IGNORED_BYTES;
  const all = new Set([
    ...found.names,
    ...found.ignored.filter(isSmall),
    ...base.worktree.files.keys(),
    ...written,
  ]);
  const prefixes = [...found.repositories.keys(), ...Object.keys(base.worktree.commits)];
  const isKept = (prefix: string) => found.repositories.has(prefix) && prefix in base.worktree.commits;
  const names = [...all].filter((name) => !found.absent.has(name) && isKept(ownerOf(prefixes, name)));
  const saved = { at: Date.now(), head, branch, staged, folder: randomUUID(), names };
  await mkdir(savedFiles(site, saved), { recursive: true });
  // A hard link takes no time and no space, and has the very bytes that are on disk.
  await mirror(aside, savedFiles(site, saved), names, link);
  await documentOf(site).update(() => saved);

  const versions = site.data.child("saved");
  for (const name of await versions.list()) if (name !== saved.folder) await versions.child(name).delete();
}

/** Brings a removed worktree back as it was, but for what `save` leaves. */
export async function restore(site: Site, base: Base, saved: Saved): Promise<void> {
  const git = patientGit(site.top);
  await checkOut(site, saved.head);
  if (saved.staged) await git.run("read-tree", "--reset", "-u", saved.staged);
  if (saved.branch && (await resolve(git, `refs/heads/${saved.branch}`))[0] === saved.head) {
    // Git refuses if the branch is checked out elsewhere by now.
    await git.run("switch", "--quiet", "--no-guess", saved.branch).catch(() => undefined);
  }
  await refillSubmodules(site, base);
  await mirror(savedFiles(site, saved), site.top, saved.names);
}

/** Their Git directories have stayed, each with its `HEAD` and index. */
export async function refillSubmodules(site: Site, base: Base): Promise<void> {
  for (const prefix of Object.keys(base.worktree.commits).filter(Boolean)) {
    const dir = path.resolve(site.top, prefix);
    if (!statOf(dir)?.isDirectory()) continue;
    await linkToGitDir(dir, site.moduleDir(prefix));
    await patientGit(dir).run("checkout-index", "--all", "--force", "--index");
  }
}

async function requireSavable({ aside }: Site, base: Base, { repositories, strays }: Survey): Promise<void> {
  const [stray] = strays;
  if (stray) throw new Error(`${stray.name} cannot be saved: ${stray.reason}`);
  for (const [prefix, { head, changed }] of repositories) {
    const [unfinished] = unfinishedIn(ownGitDir(path.join(aside, prefix)) ?? "");
    if (unfinished) throw new Error(`a ${unfinished} is in progress there`);
    if (!head) throw new Error("it is on a branch that has no commit yet");
    if (prefix in base.worktree.commits) continue;
    const outer = ownerOf(
      [...repositories.keys()].filter((each) => each !== prefix),
      prefix,
    );
    const recorded = repositories.get(outer)?.submodules.get(prefix.slice(outer.length, -1));
    // One that was filled later can be fetched again, as long as nothing has been done in it.
    const git = gitOfCheckout(path.join(aside, prefix));
    const own = await git.run("rev-list", "--max-count=1", "--all", "--not", "--remotes", "--tags");
    if (recorded !== head || changed.length > 0 || own) {
      throw new Error(`the submodule ${prefix} has work that cannot be saved`);
    }
  }
}
