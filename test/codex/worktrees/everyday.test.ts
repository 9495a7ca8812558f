import { chmodSync, existsSync, readdirSync, renameSync, rmSync, symlinkSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { askGit, git } from "../../support/changes";
import { lines } from "../../support/commits";
import { writeFiles } from "../../support/sandbox.mjs";
import { addSubmodule, filesOf, startRepository, textIn, worktreesInGit } from "../../support/worktrees";

async function start(files, arrange) {
  const window = await startRepository(files);
  arrange?.(window);
  return { ...window, ...(await window.newWorktree({ shown: false })) };
}

test("several Applies that the folder has thrown away at once come again, but not one that it has committed", async () => {
  const { workspace, worktree, write } = await start({ a: "1\n", b: "1\n" });
  write({ b: "kept\n" });
  await worktree.apply();
  git(workspace, "commit -am kept");
  for (const a of ["2\n", "3\n"]) {
    write({ a });
    await worktree.apply();
  }
  git(workspace, "restore .");
  expect((await worktree.losses()).files).toEqual(["a"]);
  await worktree.apply();
  expect(textIn(workspace, "a")).toBe("3\n");
});

test("an Apply that was stashed with the user's own edits, and left its new file, is not taken out by an Update", async () => {
  const { sandbox, workspace, top, worktree, write } = await start({ a: lines(1, 2, 3) });
  sandbox.write({ a: lines(1, 2, "mine") });
  write({ a: lines("one", 2, 3), added: "1\n" });
  await worktree.apply();
  git(workspace, "stash");
  expect(await worktree.update()).toMatchObject({ status: "nothing" });
  write({ added: "2\n" });
  expect(await worktree.apply()).toMatchObject({ status: "done" });
  expect([textIn(workspace, "a"), filesOf(workspace)]).toEqual([lines("one", 2, 3), filesOf(top)]);
});

test("an edit that was refused at its mark, beside a new file that was kept, stays refused", async () => {
  const { session, worktree, write } = await start({ a: "1\n" });
  const { marks } = session.checkout.changes;
  write({ a: "2\n", added: "1\n" });
  await worktree.apply();
  await marks.undo(marks.files.filter((mark) => path.basename(mark.path) === "a"));
  expect(await worktree.apply()).toMatchObject({ status: "nothing" });
});

test("line endings that differ between the checkouts make no conflict with an edit or a deletion", async () => {
  const { sandbox, workspace, top, worktree, write } = await start(
    { a: lines(1, 2, 3), gone: "1\n" },
    (window) => git(window.workspace, "config core.autocrlf true"),
  );
  write({ a: textIn(top, "a").replace("1", "one") });
  rmSync(path.join(top, "gone"));
  sandbox.write({ a: lines(1, 2, "mine") });
  expect([await worktree.update(), await worktree.apply()]).toMatchObject([
    { status: "done" },
    { status: "done" },
  ]);
  expect([textIn(workspace, "a"), Object.keys(filesOf(workspace))]).toEqual([lines("one", 2, "mine"), ["a"]]);
});

test("a submodule that the folder has moved on follows with an Update, and its commits are no loss", async () => {
  const { sandbox, workspace, top, worktree } = await start({ a: "" }, (window) =>
    addSubmodule(window.sandbox, "lib", { x: "1\n" }),
  );
  sandbox.write({ "lib/x": "2\n" });
  git(path.join(workspace, "lib"), "commit -am two");
  git(workspace, "commit -am bump");
  await worktree.update();
  git(workspace, "commit --amend -m reworded");
  expect([textIn(top, "lib/x"), askGit(top, "status", "--short")]).toEqual(["2\n", ""]);
  expect(await worktree.losses()).toMatchObject({ fileCount: 0, commits: 0 });
});

test("a submodule that the folder has added is named by an Update, and is not the worktree's work", async () => {
  const { sandbox, worktree } = await start({ a: "" });
  addSubmodule(sandbox, "lib", { x: "1\n" });
  expect((await worktree.update()).leftOut).toEqual([expect.stringContaining("lib/")]);
  expect(await worktree.apply()).toMatchObject({ status: "nothing", leftOut: [] });
});

test("a submodule that was added in the worktree is named by an Apply, and holds it only with commits of its own", async () => {
  const { sandbox, workspace, top, worktree } = await start({ a: "" });
  addSubmodule({ root: sandbox.root, workspace: top }, "lib", { x: "1\n" });
  expect((await worktree.apply()).leftOut).toEqual([expect.stringContaining("lib/")]);
  writeFiles(top, { "lib/x": "2\n" });
  git(path.join(top, "lib"), "commit -am unpushed");
  git(top, "commit -am bump");
  await expect(worktree.remove()).rejects.toThrow("the submodule lib/ has work that cannot be saved");
  git(path.join(top, "lib"), "push origin HEAD:refs/heads/pushed");
  await worktree.remove();
  expect(worktreesInGit(workspace)).toEqual([]);
});

test("a worktree is recreated with its commits after the folder of all worktrees was deleted", async () => {
  const { sandbox, workspace, top, worktree, write } = await start({ a: "1\n", b: "1\n" }, (window) => {
    addSubmodule(window.sandbox, "lib", { x: "1\n" });
    window.sandbox.write({ b: "mine\n" });
  });
  write({ a: "2\n" });
  git(top, "commit -m two a");
  rmSync(path.dirname(top), { recursive: true });
  await worktree.open({ recreate: true });
  expect(worktree.record.remarks).toEqual([expect.stringContaining("Update Worktree")]);
  await worktree.apply();
  await worktree.update();
  expect([textIn(sandbox.workspace, "a"), textIn(top, "b")]).toEqual(["2\n", "mine\n"]);
  expect(filesOf(top)).toEqual(filesOf(workspace));
});

test.each(["discard", "remove"])(
  "%s, asked for while a worktree is being made, ends its setup",
  async (task) => {
    const worktreeSetup = () => ({ command: "sleep 60", fromWorkspace: false });
    const { session, workspace } = await startRepository({ a: "" }, { host: { worktreeSetup } });
    const worktree = session.worktrees.of(await session.worktrees.newThread());
    await Promise.all([worktree.open(), worktree[task]()]);
    expect([existsSync(worktree.site.top), worktreesInGit(workspace)]).toEqual([false, []]);
  },
);

test("a worktree of a repository whose .git is a link is removed", async () => {
  const { sandbox, top, worktree } = await start({ a: "" }, (window) => {
    const [dotGit, elsewhere] = [path.join(window.workspace, ".git"), path.join(window.sandbox.root, "git")];
    renameSync(dotGit, elsewhere);
    symlinkSync(elsewhere, dotGit);
  });
  await worktree.remove();
  expect([existsSync(top), worktreesInGit(sandbox.workspace)]).toEqual([false, []]);
});

test("counting the work that is not applied stores no copy of a file that keeps changing", async () => {
  const { worktree, write } = await start({ a: "" });
  write({ "server.log": "1\n" });
  expect((await worktree.losses()).files).toEqual(["server.log"]);
  expect(await worktree.site.data.child("objects").list()).toEqual([]);
});

// Nothing is read-only to root.
test.skipIf(process.getuid?.() === 0)(
  "read-only folders, as in Go's module cache, go with the worktree",
  async () => {
    const { top, worktree, write } = await start({ ".gitignore": "cache/\n" });
    write({ "cache/module/a": "" });
    for (const name of ["cache/module", "cache"]) chmodSync(path.join(top, name), 0o555);
    await worktree.remove();
    expect(readdirSync(path.dirname(top))).toEqual([".data"]);
  },
);
