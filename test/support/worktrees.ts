import { readFileSync } from "node:fs";
import path from "node:path";
import { expect } from "vitest";
import { askGit, git, initRepository, treeOf } from "./changes";
import { writeFiles } from "./sandbox.mjs";
import { scriptedSandbox } from "./server";
import { openSession } from "./session";

/** All that is in a checkout, exactly, without Git's own files. */
export const filesOf = (top) =>
  Object.fromEntries(Object.entries(treeOf(top)).filter(([name]) => !name.split("/").includes(".git")));

export const textIn = (top, name) => readFileSync(path.join(top, name), "utf8");

/** The linked worktrees that Git knows. It fails if one is stale or locked, or the repository is damaged. */
export function worktreesInGit(top) {
  const listing = askGit(top, "worktree", "list", "--porcelain");
  expect(listing).not.toMatch(/^(prunable|locked)/m);
  expect(askGit(top, "fsck", "--no-dangling", "--no-progress")).toBe("");
  return Array.from(listing.matchAll(/^worktree (.*)$/gm), ([, dir]) => dir).slice(1);
}

/** A window that can open worktree threads. With `shown: false` a thread starts no Codex, and its test edits the files. */
export async function openWindow(sandbox, options) {
  const window = await openSession(sandbox, options);
  const { session } = window;
  async function newWorktree({ branch, shown = true } = {}) {
    const key = await session.worktrees.newThread(branch);
    const worktree = session.worktrees.of(key);
    // Without a draft or a turn it would count as abandoned.
    if (!shown) await session.record.listAsDraft(key, true);
    const chat = shown ? await window.show(key) : undefined;
    await worktree.open();
    const { top, root } = worktree.site;
    return { key, chat, worktree, top, root, write: (files) => writeFiles(root, files) };
  }
  return { ...window, newWorktree };
}

/** A repository with these files committed, and a window on it or on its `subfolder`. */
export async function startRepository(files, { subfolder, settings, host, ...sandboxOptions } = {}) {
  const { model, sandbox } = await scriptedSandbox({ files, ...sandboxOptions });
  const { workspace } = sandbox;
  initRepository(workspace);
  const folder = subfolder && path.join(workspace, subfolder);
  return { model, sandbox, workspace, ...(await openWindow(sandbox, { settings, host, folder })) };
}

/** Commits a submodule with these files, and returns the path of the repository that it was cloned from. */
export function addSubmodule({ root, workspace }, name, files) {
  const origin = path.join(root, "origins", name);
  writeFiles(origin, files);
  initRepository(origin);
  git(workspace, `-c protocol.file.allow=always submodule add ${origin} ${name}`, "commit -m submodule");
  return origin;
}
