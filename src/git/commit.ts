import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { copyFile, open, readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import { Git } from "./git";
import { headOf } from "./refs";
import { compareTrees, setEntries, treeOf } from "./trees";

/** A commit during one of these would conclude it, with only our part of its files. */
const operations = { MERGE_HEAD: "merge", CHERRY_PICK_HEAD: "cherry-pick", REVERT_HEAD: "revert" };

export interface Place {
  top: string;
  gitDir: string;
  /** An empty folder for our own index. */
  scratch: string;
}

export interface TreeCommit {
  /** The commit that `tree` builds on, or "" for the first. */
  head: string;
  tree: string;
  /** What is staged now, and what should be once the commit is made. */
  staged: { before: string; after: string };
}

/** Git, or a hook, has refused a commit. */
export class CommitRefused extends Error {
  constructor(readonly output: string) {
    super("Git did not make the commit.");
  }
}

/** What is staged, as a tree. Throws, with the next step, while the repository takes no partial commit. */
export async function stagedTree(place: Place): Promise<string> {
  for (const [file, name] of Object.entries(operations)) {
    if (existsSync(path.join(place.gitDir, file))) {
      throw new Error(`A ${name} is in progress. Finish or abort it, then commit.`);
    }
  }
  const git = new Git(place.top, { env: await withCopyOfIndex(place) });
  if (await git.run("ls-files", "--unmerged")) {
    throw new Error("Some files have unresolved conflicts. Resolve and stage them, then commit.");
  }
  return (await git.run("write-tree")).trim();
}

/**
 * Commits a tree with `git commit`, so that the user's identity, signing and hooks apply. Resolves with the new commit.
 * The index is updated first: if we are killed, the changes are left staged and not seemingly reverted.
 */
export async function commitTree(
  place: Place,
  { head, tree, staged }: TreeCommit,
  message: string,
  signal: AbortSignal,
): Promise<string> {
  const git = new Git(place.top);
  const env = await withCopyOfIndex(place);
  await new Git(place.top, { env }).run("read-tree", "--reset", tree);
  const staging = [...(await compareTrees(git, staged.before, staged.after))];
  const known = new Set(await git.paths("ls-files"));
  const intended = staging.filter(([name, { before }]) => known.has(name) && /^0+ /.test(before));

  await setEntries(
    git,
    staging.map(([name, { after }]) => [name, after]),
  );
  try {
    if ((await headOf(git)) !== head) throw new Error("Another commit has just been made. Try again.");
    const { code, output } = await runCommit(place, env, message, signal);
    // A stop can come in a hook that runs after the commit is made.
    if (code !== 0 && !(signal.aborted && (await headOf(git)) !== head)) throw new CommitRefused(output);
  } catch (error) {
    await setEntries(
      git,
      staging.map(([name, { before }]) => [name, before]),
    );
    // A file that was added with `--intent-to-add` is in the index, but in no tree.
    if (intended.length > 0) {
      await git.run("--literal-pathspecs", "add", "--intent-to-add", "--", ...intended.map(([name]) => name));
    }
    throw error;
  }

  // A hook may have staged more, such as a formatter's result, and did so in the copy of the index.
  const commit = await headOf(git);
  const [byHooks, stillStaged] = await Promise.all([
    compareTrees(git, tree, await treeOf(git, commit)),
    compareTrees(git, tree, staged.after),
  ]);
  await setEntries(
    git,
    [...byHooks].filter(([name]) => !stillStaged.has(name)).map(([name, { after }]) => [name, after]),
  );
  return commit;
}

/** A copy has the files' stamps, without which Git would read every one of them. */
async function withCopyOfIndex({ gitDir, scratch }: Place): Promise<NodeJS.ProcessEnv> {
  const [index, copy] = [path.join(gitDir, "index"), path.join(scratch, "index")];
  if (existsSync(index)) await copyFile(index, copy);
  return { GIT_INDEX_FILE: copy };
}

async function runCommit(
  { top, scratch }: Place,
  env: NodeJS.ProcessEnv,
  message: string,
  signal: AbortSignal,
) {
  const [messageFile, outputFile] = [path.join(scratch, "message"), path.join(scratch, "output")];
  await writeFile(messageFile, message);
  // A pipe would stay open for as long as anything that a hook has left running.
  const output = await open(outputFile, "w");
  try {
    signal.throwIfAborted();
    const child = spawn("git", ["-C", top, "commit", "--quiet", "--file", messageFile], {
      env: { ...process.env, ...env },
      stdio: ["ignore", output.fd, output.fd],
      detached: process.platform !== "win32",
      windowsHide: true,
    });
    const stop = () => endWithHooks(child);
    signal.addEventListener("abort", stop);
    await once(child, "exit").finally(() => signal.removeEventListener("abort", stop));
    return { code: child.exitCode, output: await readFile(outputFile, "utf8") };
  } finally {
    await output.close();
  }
}

function endWithHooks(child: ChildProcess): void {
  if (process.platform === "win32" || !child.pid) child.kill();
  else process.kill(-child.pid);
}
