import type { Git } from "./git";

/** A path's mode and object id, as `MODE ID`. Both are all zeros where the tree has nothing. */
type TreeEntry = string;

/** By path from the repository's top, with forward slashes. */
export type TreeChanges = Map<string, { before: TreeEntry; after: TreeEntry }>;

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

/** Those of the paths that Git neither tracks nor would add. */
export async function ignoredAmong(git: Git, names: string[]): Promise<Set<string>> {
  // It also fails when it finds none. The `./` keeps a name that starts with a colon from being read as a pattern.
  const output = await git
    .bytes(["check-ignore", "-z", "--stdin"], names.map((name) => `./${name}\0`).join(""))
    .catch(() => "");
  return new Set(Array.from(output.toString().matchAll(/\.\/([^\0]+)\0/g), ([, name = ""]) => name));
}
