import { randomUUID } from "node:crypto";
import path from "node:path";
import { errorMessage } from "../../base/errors";
import {
  contentOf,
  folderMode,
  isExecutable,
  isFile,
  isFolder,
  makeVersion,
  MAX_TRACKED_BYTES,
  statsAt,
  type Step,
  type Version,
} from "../../changes";
import { ownGitDir } from "../../git/gitDir";
import { ScratchTree } from "../../git/scratchTree";
import { compareTrees, SUBMODULE } from "../../git/trees";
import { gitOfCheckout } from "../../git/worktrees";
import type { Base, Side } from "./base";
import { foldersOf } from "./files";
import type { Site } from "./site";
import { unsharedSubmodules } from "./submodules";
import { ownerOf, type Stray, type Survey, survey } from "./survey";

export interface Differences {
  /** From the base to now, by name. A file that has become a folder has a folder's version. */
  steps: Map<string, Step>;
  strays: Stray[];
  found: Survey;
}

/** Of a file's permissions, only the executable bit counts. */
export function isSame(a: Version, b: Version): boolean {
  if (a === null || b === null || isFolder(a) || isFolder(b)) {
    return (a === null || isFolder(a)) === (b === null || isFolder(b));
  }
  return contentOf(a) === contentOf(b) && isFile(a) === isFile(b) && isExecutable(a) === isExecutable(b);
}

interface Options {
  /** Ignored files to compare too. */
  also?: string[];
  /** False for a mere count. Copies are never swept, so each count would add one of a file that keeps changing. */
  copy?: boolean;
}

/** What has changed on one side since its base, whether committed, staged or neither. */
export async function differences(
  site: Site,
  base: Base,
  side: Side,
  top: string,
  { also = [], copy = true }: Options = {},
): Promise<Differences> {
  const found = await survey(top, side === "worktree" ? site.commonDir : undefined);
  const { commits, files } = base[side];
  const shared = [...found.repositories.keys()].filter(
    (prefix) => prefix in base.worktree.commits && prefix in base.folder.commits,
  );
  const names = new Set([...found.names, ...files.keys(), ...also]);
  for (const prefix of shared) {
    const moved = await compareTrees(
      gitOfCheckout(path.join(top, prefix)),
      commits[prefix] ?? "",
      found.repositories.get(prefix)?.head ?? "",
    );
    for (const [name, { before, after }] of moved) {
      if (![before, after].some((entry) => entry.startsWith(SUBMODULE))) names.add(prefix + name);
    }
  }

  const strays = [...found.strays];
  const prefixes = [...found.repositories.keys(), ...Object.keys(commits)];
  const comparable = [...names].filter(
    (name) => !found.absent.has(name) && shared.includes(ownerOf(prefixes, name)),
  );
  const other = side === "worktree" ? site.repository : site.top;
  for (const name of await unsharedSubmodules(found, { top, other, commits, shared })) {
    strays.push({ name, reason: "it is a submodule that is not checked out on both sides" });
  }

  const steps = new Map<string, Step>();
  for (const [name, before] of await versionsInBase(site, base, side, comparable)) {
    try {
      const after = await base.versionAt(top, name, { copy });
      if (isSame(before, after)) continue;
      const hasCopy = (of: Version) => !contentOf(of) || base.objects.isIntact(contentOf(of) ?? "");
      if (!copy || (hasCopy(before) && hasCopy(after))) steps.set(name, { before, after });
      else strays.push({ name, reason: `it is larger than ${MAX_TRACKED_BYTES / 1024 ** 2} MB` });
    } catch (error) {
      strays.push({ name, reason: `it cannot be read (${errorMessage(error)})` });
    }
  }
  return { steps, strays, found };
}

/** Files that the base has from a commit are checked out afresh, so that they have their line endings and filters. */
export async function versionsInBase(
  site: Site,
  base: Base,
  side: Side,
  names: string[],
): Promise<Map<string, Version>> {
  const { commits, files } = base[side];
  const versions = new Map(names.map((name) => [name, files.get(name) ?? null]));
  for (const [prefix, commit] of Object.entries(commits)) {
    const own = names.filter((name) => !files.has(name) && ownerOf(Object.keys(commits), name) === prefix);
    const gitDir =
      prefix && side === "worktree" ? site.moduleDir(prefix) : ownGitDir(path.join(site.repository, prefix));
    if (own.length === 0 || !gitDir) continue;
    const scratch = site.data.child("scratch", randomUUID());
    try {
      const tree = await ScratchTree.from(gitDir, commit, scratch.dir);
      for (const [name, file] of await tree.checkOut(
        own.map((each) => each.slice(prefix.length)),
        [],
      )) {
        versions.set(prefix + name, await base.versionAt(file, ""));
      }
    } finally {
      await scratch.delete();
    }
  }
  return versions;
}

/** Adds the folders that come and go with these files, so that none is left behind empty and an undo removes new ones. */
export function withFolders(steps: Map<string, Step>, top: string): Map<string, Step> {
  const folder = makeVersion(folderMode);
  const existed = new Set(
    [...steps].flatMap(([name, { before }]) => (before === null ? [] : foldersOf(name))),
  );
  const all = new Map(steps);
  for (const name of new Set([...steps.keys()].flatMap(foldersOf))) {
    const own = steps.get(name);
    const before = existed.has(name) ? folder : (own?.before ?? null);
    const after = own ? own.after : statsAt(path.join(top, name))?.isDirectory() ? folder : null;
    if (before !== after) all.set(name, { before, after });
  }
  return all;
}
