import { readdirSync } from "node:fs";
import path from "node:path";
import { statOf } from "../../base/files";
import { isInside, realPath } from "../../base/paths";
import { statsAt } from "../../changes";
import { ownGitDir } from "../../git/gitDir";
import { readStatus, type Status } from "../../git/status";
import { gitOfCheckout } from "../../git/worktrees";

/** Something in a checkout that cannot be carried to another. The reason follows "because". */
export interface Stray {
  name: string;
  reason: string;
}

/** A checkout with all its submodules. Names are paths from its top, with forward slashes. */
export interface Survey {
  /** By prefix: "" for the top, and "lib/" for a submodule. Outer ones come first. */
  repositories: Map<string, Status>;
  /** All that may differ from its repository's `HEAD`. */
  names: string[];
  /** A folder's name ends in a slash. */
  ignored: string[];
  /** Missing only because the checkout is sparse. */
  absent: Set<string>;
  strays: Stray[];
}

/**
 * Asks Git what differs from `HEAD`, in a checkout and in each submodule that is filled. With `gitDirs`, a submodule's
 * Git directory has to be below that: Git runs the filters of a config, and a thread can write one into its worktree.
 */
export async function survey(top: string, gitDirs?: string): Promise<Survey> {
  const found: Survey = { repositories: new Map(), names: [], ignored: [], absent: new Set(), strays: [] };
  const stray = (name: string, reason: string) => found.strays.push({ name, reason });

  async function visit(prefix: string): Promise<void> {
    const status = await readStatus(gitOfCheckout(path.join(top, prefix)));
    const inTop = (names: Iterable<string>) => Array.from(names, (name) => prefix + name);
    found.repositories.set(prefix, status);
    found.ignored = found.ignored.concat(inTop(status.ignored));
    for (const name of inTop(status.skipped)) if (!statOf(path.join(top, name))) found.absent.add(name);
    for (const name of inTop(new Set([...status.changed, ...status.unwatched]))) {
      if (name.endsWith("/")) stray(name, "it is a repository of its own");
      else if (name.includes("\ufffd") && !statOf(path.join(top, name))) {
        stray(name, "its name is not valid Unicode");
      } else if (!found.absent.has(name)) found.names.push(name);
    }
    for (const name of inTop(status.submodules.keys())) {
      const dir = path.join(top, name);
      if (!statsAt(dir)?.isDirectory()) continue;
      const gitDir = ownGitDir(dir);
      if (gitDir && (!gitDirs || isInside(realPath(gitDirs), realPath(gitDir)))) await visit(`${name}/`);
      else if (readdirSync(dir).length > 0) stray(`${name}/`, "it lies where a submodule belongs");
    }
  }

  await visit("");
  return found;
}

/** The prefix of the innermost of these repositories that holds a name. */
export const ownerOf = (prefixes: Iterable<string>, name: string): string =>
  [...prefixes].reduce(
    (best, each) => (name.startsWith(each) && each.length > best.length ? each : best),
    "",
  );

/** The commit that each repository is at, by prefix. */
export const commitsOf = ({ repositories }: Survey): Record<string, string> =>
  Object.fromEntries([...repositories].map(([prefix, { head }]) => [prefix, head]));

export const describeStray = ({ name, reason }: Stray): string => `${name} is left out, because ${reason}.`;
