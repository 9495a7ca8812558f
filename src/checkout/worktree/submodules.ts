import path from "node:path";
import { ownGitDir } from "../../git/gitDir";
import { SUBMODULE } from "../../git/trees";
import { gitOfCheckout } from "../../git/worktrees";
import type { Survey } from "./survey";

interface Sides {
  /** The top of the checkout that was surveyed. */
  top: string;
  /** The top of the one that its changes would go to. */
  other: string;
  /** The base of `top`, by each repository's prefix. */
  commits: Record<string, string>;
  /** The prefixes of the repositories that both have checked out. */
  shared: string[];
}

/** The prefixes of the submodules that have changed, but whose files cannot be merged because one side lacks them. */
export async function unsharedSubmodules(
  found: Survey,
  { top, other, commits, shared }: Sides,
): Promise<Set<string>> {
  const unshared = new Set<string>();
  for (const [prefix, { changed, head }] of found.repositories) {
    const isTouched = changed.length > 0 || (prefix in commits && commits[prefix] !== head);
    if (isTouched && !shared.includes(prefix)) unshared.add(prefix);
  }
  for (const prefix of shared) {
    const staged = [...(found.repositories.get(prefix)?.submodules ?? [])];
    const pins = new Map(staged.filter(([name]) => !shared.includes(`${prefix}${name}/`)));
    const [here, there] = [path.join(top, prefix), path.join(other, prefix)];
    for (const name of await newPins(here, there, commits[prefix] ?? "", pins)) {
      unshared.add(`${prefix}${name}/`);
    }
  }
  return unshared;
}

/** Of these submodules, those that have been added or set to a commit since `base`, and not in the other checkout too. */
async function newPins(
  top: string,
  other: string,
  base: string,
  pins: Map<string, string>,
): Promise<string[]> {
  if (pins.size === 0) return [];
  const changed = await gitOfCheckout(top).paths(
    "diff-index",
    "--cached",
    "--name-only",
    "--ignore-submodules=none",
    base,
  );
  const names = changed.filter((name) => pins.has(name));
  if (names.length === 0 || !ownGitDir(other)) return names;
  const literal = names.map((name) => `:(literal)${name}`);
  const theirs = await gitOfCheckout(other).paths("ls-files", "--stage", "--", ...literal);
  return names.filter((name) => !theirs.includes(`${SUBMODULE} ${pins.get(name)} 0\t${name}`));
}
