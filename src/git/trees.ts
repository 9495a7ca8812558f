import path from "node:path";
import * as z from "zod";
import { realLocation } from "../base/paths";
import { Git } from "./git";

/** A path's mode and object id, as `MODE ID`. Both are all zeros where the tree has nothing. */
type TreeEntry = string;

/** By path from the repository's top, with forward slashes. */
export type TreeChanges = Map<string, { before: TreeEntry; after: TreeEntry }>;

/** The mode of a submodule's entry. */
export const SUBMODULE = "160000";

const SEARCHED_STASHES = 10;
const foundNothing = z.object({ cause: z.object({ code: z.literal(1) }) });
const NAME_STATUS = /(?:R\d+\0([^\0]+)|\w)\0([^\0]+)\0/g;
const CHANGE = /:(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]+)\0/g;

/** The tree of a commit, or the empty one for the "" that stands for no commit yet. */
export async function treeOf(git: Git, commit: string): Promise<string> {
  const args = commit ? ["rev-parse", `${commit}^{tree}`] : ["hash-object", "-t", "tree", "--stdin"];
  return (await git.run(...args)).trim();
}

export async function compareTrees(git: Git, from: string, to: string): Promise<TreeChanges> {
  const output = await git.run("diff-tree", "-r", "-z", "--no-renames", from, to);
  return new Map(
    Array.from(output.matchAll(CHANGE), ([, oldMode = "", mode = "", oldId = "", id = "", name = ""]) => [
      name,
      { before: `${oldMode} ${oldId}`, after: `${mode} ${id}` },
    ]),
  );
}

/** The files that differ, as Git counts them: one that was renamed is a single "old → new". */
export async function changedFiles(git: Git, from: string, to: string): Promise<string[]> {
  const output = await git.run("diff-tree", "-r", "-z", "--find-renames", "--name-status", from, to);
  return Array.from(output.matchAll(NAME_STATUS), ([, old, name = ""]) => (old ? `${old} → ${name}` : name));
}

/** Undefined for an entry that stands for nothing. */
export function blobIn(entry: TreeEntry): { mode: number; id: string } | undefined {
  const [mode = "", id = ""] = entry.split(" ");
  return Number(mode) === 0 ? undefined : { mode: parseInt(mode, 8), id };
}

/** Sets entries of the index, all or none. */
export async function setEntries(git: Git, entries: [name: string, entry: TreeEntry][]): Promise<void> {
  if (entries.length === 0) return;
  const input = entries.map(([name, entry]) => `${entry}\t${name}\0`).join("");
  await git.bytes(["update-index", "-z", "--index-info"], input);
}

/** Those of the names that Git neither tracks nor would add. */
export async function ignoredAmong(top: string, names: string[]): Promise<Set<string>> {
  // Git refuses to be asked about a path behind a link. The `./` keeps a colon from starting a pattern.
  const plain = names.filter((name) => realLocation(path.join(top, name)) === path.join(top, name));
  const output = await new Git(top)
    .bytes(["check-ignore", "-z", "--stdin"], plain.map((name) => `./${name}\0`).join(""))
    .catch((error: unknown) => {
      if (foundNothing.safeParse(error).success) return "";
      throw error;
    });
  return new Set(Array.from(output.toString().matchAll(/\.\/([^\0]+)\0/g), ([, name = ""]) => name));
}

/** What the newest entries of the stash hold: for each, its tracked changes and its untracked files. */
export async function stashedChanges(git: Git): Promise<TreeChanges[]> {
  const list = await git.run(
    "stash",
    "list",
    "--no-show-signature",
    `-${SEARCHED_STASHES}`,
    "--format=%H %P",
  );
  const changes: TreeChanges[] = [];
  for (const [stash, base, , untracked] of list.split("\n").map((line) => line.split(" "))) {
    if (stash && base) changes.push(await compareTrees(git, base, stash));
    if (untracked) changes.push(await compareTrees(git, await treeOf(git, ""), untracked));
  }
  return changes;
}
