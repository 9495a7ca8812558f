import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, renameSync, rmSync, symlinkSync } from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { noBuffers } from "../../../src/changes/buffers";
import { MAX_IDLE_WORKTREES } from "../../../src/session/worktrees/cleanUp";
import { askGit, git, initRepository } from "../../support/changes";
import { writeFiles } from "../../support/sandbox.mjs";
import { filesOf, openWindow, startRepository, textIn, worktreesInGit } from "../../support/worktrees";

async function start(files = { a: "1\n" }, options) {
  const window = await startRepository(files, options);
  return { ...window, ...(await window.newWorktree({ shown: false })) };
}

test("all work comes back after a removal and Git's own clean-up: commits, what was staged, and small ignored files", async () => {
  const { sandbox, workspace, top, worktree, write } = await start({
    a: "1\n",
    b: "1\n",
    gone: "",
    ".gitignore": ".env\nbuild/\n",
  });
  write({ a: "committed\n" });
  git(top, "commit -am two");
  write({ b: "staged\n" });
  git(top, "add b");
  write({ b: "unstaged\r\n", "new/c": Buffer.from([0, 1]), ".env": "secret" });
  rmSync(path.join(top, "gone"));
  writeFiles(sandbox.root, { "outside/kept": "" });
  symlinkSync(path.join(sandbox.root, "outside"), path.join(top, "link"));
  const state = () => [filesOf(top), askGit(top, "log", "--format=%H"), askGit(top, "diff", "--cached")];
  const before = state();
  write({ "build/out": "" });

  await worktree.remove();
  expect([
    existsSync(top),
    worktreesInGit(workspace),
    existsSync(path.join(sandbox.root, "outside/kept")),
  ]).toEqual([false, [], true]);
  expect(await worktree.losses()).toEqual({
    files: ["a", "b", "gone", "link", "new/c"],
    fileCount: 5,
    commits: 1,
  });
  git(workspace, "reflog expire --all --expire=now", "gc --prune=now");
  await worktree.open();
  expect(state()).toEqual(before);
});

test("what a clean filter would strip is saved too", async () => {
  const { workspace, newWorktree } = await startRepository({
    notebook: "code\n",
    ".gitattributes": "notebook filter=strip\n",
  });
  askGit(workspace, "config", "filter.strip.clean", "grep -v output");
  const { top, worktree, write } = await newWorktree({ shown: false });
  write({ notebook: "code\noutput\n" });
  git(top, "add notebook");
  await worktree.remove();
  await worktree.open();
  expect(textIn(top, "notebook")).toBe("code\noutput\n");
});

async function runIn(cwd) {
  const child = spawn("sleep", ["60"], { cwd });
  onTestFinished(() => void child.kill());
  await once(child, "spawn");
}

test.each([
  [/^sleep \(process \d+\) is running in it$/, ({ top }) => runIn(top)],
  [/^it is locked in Git$/, ({ top }) => git(top, "worktree lock .")],
  [
    /^another window has it open$/,
    async ({ sandbox, top }) => (await openWindow(sandbox, { folder: top })).session.tasks.settled(),
  ],
  [
    /^inner\/ cannot be saved: it is a repository of its own$/,
    ({ top, write }) => (write({ "inner/a": "" }), initRepository(path.join(top, "inner"))),
  ],
  [
    /^a merge is in progress there$/,
    ({ top }) =>
      git(
        top,
        "commit --allow-empty -m side",
        "tag side",
        "checkout HEAD~",
        "merge --no-ff --no-commit side",
      ),
  ],
])("a worktree stays, whole, because %s", async (reason, arrange) => {
  const started = await start();
  const { workspace, top, worktree } = started;
  await arrange(started);
  const before = filesOf(top);
  await expect(worktree.remove()).rejects.toThrow(reason);
  expect([filesOf(top), worktree.isPresent]).toEqual([before, true]);
  expect(askGit(workspace, "worktree", "list")).toContain(top);
});

test("a worktree stays while one of its files has unsaved edits", async () => {
  const { worktree } = await start(undefined, {
    host: { editedBuffers: { ...noBuffers, isUnsaved: () => true } },
  });
  await expect(worktree.remove()).rejects.toThrow("unsaved edits");
});

test.each([
  ["a link to it", (top, elsewhere) => symlinkSync(elsewhere, top)],
  ["another folder", (top) => writeFiles(top, { mine: "" })],
])("what has taken a worktree's place is never removed or written to: %s", async (_, replace) => {
  const { sandbox, top, worktree } = await start();
  const elsewhere = path.join(sandbox.root, "elsewhere");
  renameSync(top, elsewhere);
  replace(top, elsewhere);
  const state = () => [filesOf(top), filesOf(elsewhere)];
  const before = state();
  await expect(worktree.remove()).rejects.toThrow("is not the worktree that was made there");
  await worktree.open({ recreate: true });
  await worktree.discard();
  expect(state()).toEqual(before);
});

test("the user's own stale worktree is not pruned along with ours", async () => {
  const { sandbox, workspace, worktree } = await start();
  const own = path.join(sandbox.root, "unmounted");
  git(workspace, `worktree add --detach ${own}`);
  rmSync(own, { recursive: true });
  await worktree.remove();
  expect(askGit(workspace, "worktree", "list")).toContain(own);
});

test("past the cap, the idle worktree that was used longest ago is saved and removed", async () => {
  const { session, show, newWorktree, ...oldest } = await start();
  const second = await newWorktree({ shown: false });
  second.write({ a: "work\n" });
  for (let count = 0; count < MAX_IDLE_WORKTREES; count++) await newWorktree({ shown: false });
  await session.threads.use(oldest.key, () => session.worktrees.cleanUp.run());
  expect(session.worktrees.all.filter(({ isPresent }) => !isPresent)).toEqual([second.worktree]);

  const chat = await show(second.key);
  await chat.until(() => chat.view.worktree.state === "ready");
  expect(textIn(second.top, "a")).toBe("work\n");
});

test("the worktree of a thread that was left empty goes, unless someone has worked in it", async () => {
  const { workspace, session, newWorktree } = await startRepository({ a: "1\n" });
  const [empty, used] = [await newWorktree(), await newWorktree()];
  used.write({ a: "by hand\n" });
  for (const { chat } of [empty, used]) await session.threads.close(chat.thread);
  await session.worktrees.cleanUp.run();
  expect(worktreesInGit(workspace)).toEqual([used.top]);
  expect(askGit(workspace, "for-each-ref", "refs/codex-threads")).not.toContain(empty.worktree.name);
});

test("the size of a worktree counts its own files, and none behind a link", async () => {
  const { sandbox, top, worktree, write } = await start();
  writeFiles(sandbox.root, { "outside/big": Buffer.alloc(4_000_000, 1) });
  symlinkSync(path.join(sandbox.root, "outside"), path.join(top, "link"));
  write({ own: Buffer.alloc(1_000_000, 1) });
  expect(Math.round((await worktree.size()) / 1e6)).toBe(1);
});
