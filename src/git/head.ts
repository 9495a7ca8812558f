import { existsSync } from "node:fs";
import path from "node:path";
import * as z from "zod";
import { statOf, textOf } from "../base/files";

// Git's files are read as text, so that Git need not be installed and no hook or config of a repository runs.

export const head = z.object({ gitDir: z.string(), commit: z.string(), reflogLength: z.number() });
export type Head = z.infer<typeof head>;

/** Requires a `HEAD`, because Codex's sandbox creates an empty `.git` in the workspace while a command runs. */
function ownGitDir(folder: string): string | undefined {
  const dotGit = path.join(folder, ".git");
  const gitDir = path.resolve(folder, /^gitdir: (.+)/.exec(textOf(dotGit))?.[1]?.trim() ?? dotGit);
  return existsSync(path.join(gitDir, "HEAD")) ? gitDir : undefined;
}

export const isRepository = (folder: string): boolean => ownGitDir(folder) !== undefined;

/** The Git directory of the repository, worktree or submodule that a folder is in. */
export function gitDirOf(folder: string): string | undefined {
  const parent = path.dirname(folder);
  return ownGitDir(folder) ?? (parent === folder ? undefined : gitDirOf(parent));
}

export function readHead(gitDir: string): Head {
  return { gitDir, commit: commitOf(gitDir), reflogLength: statOf(reflogOf(gitDir))?.size ?? 0 };
}

/** Empty in a repository with no commit. */
export function commitOf(gitDir: string): string {
  const text = textOf(path.join(gitDir, "HEAD")).trim();
  if (!text.startsWith("ref: ")) return text;
  const ref = text.slice("ref: ".length);
  const common = path.resolve(gitDir, textOf(path.join(gitDir, "commondir")).trim());
  const packed = () =>
    textOf(path.join(common, "packed-refs"))
      .split("\n")
      .find((line) => line.endsWith(` ${ref}`))
      ?.split(" ")[0];
  // A reftable repository has no ref files. Its list of tables changes whenever a ref does, so use that.
  const tables = () => textOf(path.join(gitDir, "reftable", "tables.list"));
  return textOf(path.join(common, ref)).trim() || (packed() ?? tables());
}

/** Whether HEAD has since moved by anything but commits, such as a checkout or a pull, which rewrite files. */
export function hasMoved({ gitDir, commit, reflogLength }: Head): boolean {
  const moves = Buffer.from(textOf(reflogOf(gitDir)))
    .toString("utf8", reflogLength)
    .split("\n")
    .filter(Boolean);
  return (
    commitOf(gitDir) !== commit && (moves.length === 0 || moves.some((move) => !/\tcommit\b/.test(move)))
  );
}

const reflogOf = (gitDir: string) => path.join(gitDir, "logs", "HEAD");
