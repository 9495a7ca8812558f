import type { Git } from "./git";

const SEARCHED_MOVES = 500;

/** The commit that each name stands for, or "" where there is none, as before a repository's first commit. */
export async function resolve(git: Git, ...names: string[]): Promise<string[]> {
  const output = await git.bytes(["cat-file", "--batch-check=%(objectname)"], names.join("\n") + "\n");
  const lines = output.toString().split("\n", names.length);
  return lines.map((line) => (line.endsWith(" missing") ? "" : line));
}

export const headOf = async (git: Git): Promise<string> => (await resolve(git, "HEAD"))[0] ?? "";

/** Whether HEAD has left a commit by anything but commits, such as a checkout or a pull, which rewrite files. */
export async function hasMovedSince(git: Git, commit: string): Promise<boolean> {
  if ((await headOf(git)) === commit) return false;
  const reflog = await git.run(
    "reflog",
    "--no-show-signature",
    `-${SEARCHED_MOVES}`,
    "--format=%H %gs",
    "HEAD",
  );
  for (const move of reflog.split("\n").filter(Boolean)) {
    if (move.startsWith(`${commit} `)) return false;
    if (!/^\w+ commit\b/.test(move)) return true;
  }
  return commit !== "";
}
