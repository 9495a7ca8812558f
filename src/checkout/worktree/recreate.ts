import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, rename } from "node:fs/promises";
import path from "node:path";
import { displayPath } from "../../base/paths";
import { type FolderChanges, isFolder, statsAt, type Version, writeVersion } from "../../changes";
import { Git } from "../../git/git";
import { headOf, resolve } from "../../git/refs";
import { compareTrees } from "../../git/trees";
import { forgetWorktree, keepCommits, refOf } from "../../git/worktrees";
import { Base } from "./base";
import { mirror } from "./files";
import { checkOut } from "./make";
import { readSaved, refillSubmodules, savedFiles } from "./saved";
import type { Site } from "./site";
import { commitsOf, survey } from "./survey";

/**
 * Rebuilds a worktree that was deleted by hand from all that is known of it: its commits, what it began with, what was
 * saved or transferred, and the checkpoints of its turns. Returns the names that could not be brought back.
 */
export async function recreate(site: Site, base: Base, changes: FolderChanges): Promise<string[]> {
  const { top, repository } = site;
  const [saved] = await Promise.all([readSaved(site), changes.transfers.refresh()]);
  const start = saved?.head ?? base.worktree.commits[""] ?? "";
  const head = (await forgetDeleted(site)) ?? start;
  await checkOut(site, head);
  await refillSubmodules(site, base);

  const committed = await compareTrees(new Git(repository), start, head);
  if (saved) {
    await mirror(
      savedFiles(site, saved),
      top,
      saved.names.filter((name) => !committed.has(name)),
    );
  }
  const transferredAt = new Map(
    base.transfers.flatMap(({ at, files }) =>
      files.flatMap(({ name, stands }) => (stands ? [[name, at] as const] : [])),
    ),
  );
  const lost = new Set<string>();
  const inTop = (name: string) => path.join(top, name);
  const write = (name: string, version: Version, get: (hash: string) => Promise<Buffer>) =>
    writeVersion({ get }, inTop(name), version, inTop(randomUUID()), statsAt(inTop(name))).then(
      () => lost.delete(name),
      () => version !== null && !isFolder(version) && lost.add(name),
    );

  const savedAt = saved?.at ?? 0;
  for (const [name, version] of [...base.worktree.files].sort(
    ([, a], [, b]) => Number(a !== null) - Number(b !== null),
  )) {
    const isNewest = (transferredAt.get(name) ?? 0) > savedAt || (!saved && !committed.has(name));
    if (isNewest) await write(name, version, (hash) => base.objects.get(hash));
  }
  for (const { path: file, from, after, at } of changes.standingIn(top)) {
    const name = displayPath(top, file);
    if (at < Math.max(savedAt, transferredAt.get(name) ?? 0)) continue;
    if (!from) await write(name, after, (hash) => changes.read(hash));
    else if (statsAt(from) && !statsAt(file)) {
      await mkdir(path.dirname(file), { recursive: true });
      await rename(from, file);
    }
  }
  return [...lost];
}

/** For a worktree whose data was deleted along with it. The repository still knows the commits that it began from. */
export async function baseFromRefs(site: Site): Promise<Base> {
  const { repository, name } = site;
  const [start, folder = ""] = await resolve(
    new Git(repository),
    refOf(name, "start"),
    refOf(name, "folder"),
  );
  if (!start) throw new Error(`What was saved of this worktree is gone from ${site.data.dir}.`);
  const now = commitsOf(await survey(repository));
  const worktree: Record<string, string> = { "": start };
  for (const prefix of Object.keys(now).filter((each) => each && existsSync(site.moduleDir(each)))) {
    worktree[prefix] = await headOf(new Git(repository, { env: { GIT_DIR: site.moduleDir(prefix) } }));
  }
  return Base.begin(site.data, { worktree, folder: { ...now, "": folder || start } });
}

/** Has Git forget a worktree whose files are gone, but not its commits. Returns its last `HEAD`, if that is known. */
export async function forgetDeleted({
  repository,
  name,
  top,
  adminDir,
  commonDir,
}: Site): Promise<string | undefined> {
  const head = adminDir && (await headOf(new Git(repository, { env: { GIT_DIR: adminDir } })));
  if (head) await keepCommits(repository, name, { head });
  await forgetWorktree(commonDir, top);
  const [kept] = await resolve(new Git(repository), refOf(name, "head"));
  return kept === "" ? undefined : kept;
}
