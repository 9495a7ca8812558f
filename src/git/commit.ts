import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { copyFile, open, readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Git } from "./git";
import { type Operation, unfinishedIn } from "./gitDir";
import { headOf } from "./refs";
import { StagedEntries } from "./stagedEntries";
import { compareTrees, treeOf } from "./trees";

/** A commit during one of these would conclude it, with only our part of its files. */
const CONCLUDED_BY_COMMIT: Operation[] = ["merge", "cherry-pick", "revert"];
const TIDYING_MS = 4000;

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

export interface Committed {
  commit: string;
  /** The files that are not in the commit as they were in our tree. */
  changedByHooks: string[];
}

/** Git, or a hook, has refused a commit. */
export class CommitRefused extends Error {
  constructor(readonly output: string) {
    super("Git did not make the commit.");
  }
}

/** What is staged, as a tree. Throws, with the next step, while the repository takes no partial commit. */
export async function stagedTree(place: Place): Promise<string> {
  const unfinished = unfinishedIn(place.gitDir).find((each) => CONCLUDED_BY_COMMIT.includes(each));
  if (unfinished) throw new Error(`A ${unfinished} is in progress. Finish or abort it, then commit.`);
  const git = new Git(place.top, { env: await withCopyOfIndex(place) });
  if (await git.run("ls-files", "--unmerged")) {
    throw new Error("Some files have unresolved conflicts. Resolve and stage them, then commit.");
  }
  return (await git.run("write-tree")).trim();
}

/**
 * Commits a tree with `git commit`, so that the user's identity, signing and hooks apply. The index is updated first:
 * if we are killed, the changes are left staged and not seemingly reverted.
 */
export async function commitTree(
  place: Place,
  { head, tree, staged }: TreeCommit,
  message: string,
  signal: AbortSignal,
): Promise<Committed> {
  const git = new Git(place.top);
  const env = await withCopyOfIndex(place);
  const withOwnIndex = new Git(place.top, { env });
  const headTree = async () => treeOf(git, await headOf(git));
  await withOwnIndex.run("read-tree", "--reset", "-i", tree);

  const entries = await StagedEntries.change(git, await compareTrees(git, staged.before, staged.after));
  try {
    if ((await headOf(git)) !== head) throw new Error("Another commit has just been made. Try again.");
    const { code, output } = await runCommit(place, env, message, signal);
    // A stop can come in a hook that runs after the commit is made.
    const isMade =
      code === 0 || (signal.aborted && (await headTree()) === (await withOwnIndex.run("write-tree")).trim());
    if (!isMade) throw new CommitRefused(output);
  } catch (error) {
    // Where another commit has come meanwhile, the old entry would be a staged revert of it.
    const sinceCommitted = await compareTrees(git, await treeOf(git, head), await headTree());
    await entries.putBack((name) => !sinceCommitted.has(name));
    throw error;
  }

  // A hook may have staged more, such as a formatter's result, and did so in the copy of the index.
  const commit = await headOf(git);
  const byHooks = await compareTrees(git, tree, await treeOf(git, commit));
  const stillStaged = await compareTrees(git, tree, staged.after);
  const news = [...byHooks].filter(([name]) => !stillStaged.has(name));
  // The commit stands, even if the index is locked just now.
  await StagedEntries.change(git, new Map(news)).catch(() => undefined);
  return { commit, changedByHooks: [...byHooks.keys()] };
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
    const stop = () => interrupt(child);
    signal.addEventListener("abort", stop);
    await once(child, "exit").finally(() => signal.removeEventListener("abort", stop));
    if (signal.aborted) await hooksEnded(child);
    return { code: child.exitCode, output: await readFile(outputFile, "utf8") };
  } finally {
    await output.close();
  }
}

/** As Ctrl+C does. Hook runners that have put unstaged edits aside bring them back on that signal, and on no other. */
function interrupt(child: ChildProcess): void {
  if (!signalGroup(child, "SIGINT")) child.kill();
}

/** They need their index until they have tidied up, and Git does not wait for that. */
async function hooksEnded(child: ChildProcess): Promise<void> {
  const deadline = performance.now() + TIDYING_MS;
  while (signalGroup(child, 0) && performance.now() < deadline) await sleep(50);
}

/** False if no process of the group is left, or the system has no groups. */
function signalGroup({ pid }: ChildProcess, signal: NodeJS.Signals | 0): boolean {
  try {
    return !!pid && process.platform !== "win32" && process.kill(-pid, signal);
  } catch {
    return false;
  }
}
