import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { askGit, git, initRepository, writeHook } from "../../support/changes";
import { writeFiles } from "../../support/sandbox.mjs";
import { scriptedSandbox } from "../../support/server";
import {
  addSubmodule,
  filesOf,
  openWindow,
  startRepository,
  textIn,
  worktreesInGit,
} from "../../support/worktrees";

const hidden = { shown: false };

test("a worktree begins as the folder is, byte for byte, and the user's index, stash and branches are untouched", async () => {
  const files = {
    edited: "1\n",
    staged: "1\n",
    deleted: "1\n",
    "dir/only": "1\n",
    file: "1\n",
    assumed: "1\n",
    "run.sh": "1\n",
  };
  const { sandbox, workspace, newWorktree } = await startRepository(files);
  const at = (name) => path.join(workspace, name);
  sandbox.write({ edited: "stashed\n" });
  git(workspace, "stash", "update-index --assume-unchanged assumed");
  for (const name of ["deleted", "dir", "file"]) rmSync(at(name), { recursive: true });
  sandbox.write({
    edited: "2\r\n",
    staged: "2\n",
    assumed: "local\n",
    dir: "now a file",
    "file/inner": "now a folder",
  });
  sandbox.write({ "new dir/ü ñ\n*.txt": Buffer.from([0, 255, 1]), "-rf": "", ":colon": "x" });
  symlinkSync("/nowhere", at("link"));
  chmodSync(at("run.sh"), 0o755);
  git(workspace, "add staged");
  writeHook(workspace, "post-checkout", `touch ${at("hook-ran")}`);
  const own = () => [
    readFileSync(at(".git/index")),
    askGit(workspace, "for-each-ref", "refs/heads", "refs/stash"),
    filesOf(workspace),
  ];
  const before = own();

  const { top, worktree } = await newWorktree(hidden);
  expect(filesOf(top)).toEqual(filesOf(workspace));
  expect(path.dirname(top)).toBe(path.join(sandbox.home, ".codex-threads", "worktrees"));
  expect([await worktree.apply(), await worktree.update()]).toMatchObject([
    { status: "nothing" },
    { status: "nothing" },
  ]);
  expect([own(), worktreesInGit(workspace)]).toEqual([before, [top]]);
});

const patterns = "# Secrets\n.env\n/cache/\nbuild/keep.json\ntracked\n";
test.each([
  ["plain", patterns],
  ["with a BOM and CRLF", `\ufeff${patterns.replaceAll("\n", "\r\n")}`],
  ["in UTF-16", Buffer.from(`\ufeff${patterns}`, "utf16le")],
])("the ignored files that a .worktreeinclude names are copied: %s", async (_, include) => {
  const { sandbox, newWorktree } = await startRepository({
    ".gitignore": ".env\n*.log\ncache/\nbuild/\nnode_modules/\n",
    ".worktreeinclude": include,
  });
  const names = [
    ".env",
    "app/.env",
    "cache/a/b",
    "build/keep.json",
    "build/out.js",
    "x.log",
    "node_modules/x/.env",
  ];
  sandbox.write(Object.fromEntries(names.map((name) => [name, name])));
  const { top } = await newWorktree(hidden);
  expect(names.filter((name) => existsSync(path.join(top, name)))).toEqual([
    ".env",
    "app/.env",
    "cache/a/b",
    "build/keep.json",
  ]);
});

test("submodules are filled from the folder's own, as they are, and Git's submodule commands leave those alone", async () => {
  const { sandbox, workspace, newWorktree } = await startRepository({ a: "1\n" });
  const origin = addSubmodule(sandbox, "libs/one", { f: "1\n2\n3\n" });
  rmSync(origin, { recursive: true });
  sandbox.write({ "libs/one/local": "committed only here\n" });
  git(path.join(workspace, "libs/one"), "add .", "commit -m local");
  sandbox.write({ "libs/one/f": "dirty\n2\n3\n" });

  const { top, worktree, write } = await newWorktree(hidden);
  expect(filesOf(top)).toEqual(filesOf(workspace));
  expect(askGit(path.join(top, "libs/one"), "remote", "get-url", "origin")).toBe(origin);
  write({ "libs/one/f": "dirty\n2\nthree\n" });
  git(path.join(top, "libs/one"), "commit -am three");
  await worktree.remove();
  await worktree.open();
  expect(askGit(path.join(top, "libs/one"), "log", "--format=%s")).toBe("three\nlocal\none");
  expect(await worktree.losses()).toEqual({ files: ["libs/one/f"], fileCount: 1, commits: 1 });
  await worktree.apply();
  expect(textIn(workspace, "libs/one/f")).toBe("dirty\n2\nthree\n");

  git(top, "submodule update --init --no-fetch");
  await worktree.discard();
  expect(askGit(path.join(workspace, "libs/one"), "status", "--porcelain")).toBe(" M f");
  expect(readdirSync(path.join(workspace, ".git/codex-threads"))).toEqual([]);
});

test("a repository that has taken a submodule's place in the worktree is not looked into", async () => {
  const { sandbox, newWorktree } = await startRepository({ a: "1\n" });
  addSubmodule(sandbox, "lib", { f: "1\n" });
  const { top, worktree, write } = await newWorktree(hidden);
  const [lib, ran] = [path.join(top, "lib"), path.join(sandbox.root, "ran")];
  rmSync(path.join(lib, ".git"));
  initRepository(lib);
  askGit(lib, "config", "filter.own.clean", `touch ${ran}; cat`);
  write({ "lib/.gitattributes": "f filter=own\n", "lib/f": "2\n" });
  expect((await worktree.apply()).leftOut).toEqual([
    "lib/ is left out, because it lies where a submodule belongs.",
  ]);
  await expect(worktree.remove()).rejects.toThrow("lib/ cannot be saved");
  expect(existsSync(ran)).toBe(false);
});

test("a monorepo's subfolder stays the working directory, and the rest of the repository comes along", async () => {
  const { sandbox, workspace, newWorktree } = await startRepository(
    { "apps/web/a": "1\n", "lib/b": "1\n" },
    { subfolder: "apps/web" },
  );
  sandbox.write({ "lib/b": "2\n" });
  const { top, root, worktree, write } = await newWorktree(hidden);
  expect([root, textIn(top, "lib/b")]).toEqual([path.join(top, "apps/web"), "2\n"]);
  write({ a: "one\n", "../../lib/b": "two\n" });
  await worktree.apply();
  expect(filesOf(workspace)).toEqual(filesOf(top));
});

test("from another branch, Apply and Update carry only what is new on either side", async () => {
  const { sandbox, workspace, newWorktree } = await startRepository({ a: "1\n2\n3\n4\n5\n" });
  git(workspace, "switch -c other");
  sandbox.write({ a: "other\n2\n3\n4\n5\n", "of-other": "" });
  git(workspace, "add .", "commit -m other", "switch main");
  sandbox.write({ dirty: "" });
  const { top, worktree, write } = await newWorktree({ ...hidden, branch: "other" });
  expect(Object.keys(filesOf(top))).toEqual(["a", "of-other"]);

  write({ a: "other\n2\nthread\n4\n5\n" });
  await worktree.apply();
  expect([textIn(workspace, "a"), Object.keys(filesOf(workspace))]).toEqual([
    "1\n2\nthread\n4\n5\n",
    ["a", "dirty"],
  ]);
  sandbox.write({ a: "1\n2\nthread\n4\nuser\n" });
  await worktree.update();
  expect([textIn(top, "a"), Object.keys(filesOf(top))]).toEqual([
    "other\n2\nthread\n4\nuser\n",
    ["a", "of-other"],
  ]);
  expect(await worktree.apply()).toMatchObject({ status: "nothing" });
});

test("a sparse checkout's missing files are not taken for deleted", async () => {
  const { sandbox, workspace, newWorktree } = await startRepository({ "in/a": "1\n", "out/b": "1\n" });
  git(workspace, "sparse-checkout set in");
  const { top, worktree, write } = await newWorktree(hidden);
  write({ "in/a": "2\n" });
  sandbox.write({ "in/c": "" });
  await worktree.apply();
  await worktree.update();
  expect(filesOf(top)).toEqual(filesOf(workspace));
  expect(askGit(top, "status", "--porcelain")).toBe(" M in/a\n?? in/c");
});

test("without Git or a first commit, it says what is needed", async () => {
  const { sandbox } = await scriptedSandbox({ files: { a: "" } });
  const { session } = await openWindow(sandbox);
  await expect(session.worktrees.newThread()).rejects.toThrow("needs a Git repository");
  initRepository(sandbox.workspace, null);
  await expect(session.worktrees.newThread()).rejects.toThrow("needs a first commit");
  expect(session.worktrees.all).toEqual([]);
});

test("a worktree that fails half-way leaves nothing behind, and can be tried again", async () => {
  const { workspace, newWorktree } = await startRepository({
    a: "1\n",
    z: "1\n",
    ".gitattributes": "z filter=broken\n",
  });
  git(
    workspace,
    "config filter.broken.smudge false",
    "config filter.broken.clean cat",
    "config filter.broken.required true",
  );
  const { top, worktree } = await newWorktree(hidden);
  expect(worktree.problem).toContain("filter broken failed");
  expect([existsSync(top), worktreesInGit(workspace)]).toEqual([false, []]);
  git(workspace, "config filter.broken.smudge cat");
  await worktree.open();
  expect([worktree.problem, filesOf(top)]).toEqual([undefined, filesOf(workspace)]);
});

test("a repository inside the folder, and a name that is not Unicode, are left out and said to be", async () => {
  const { workspace, newWorktree } = await startRepository({ a: "1\n" });
  writeFiles(workspace, { "vendor/x": "" });
  initRepository(path.join(workspace, "vendor"));
  writeFileSync(Buffer.concat([Buffer.from(`${workspace}/caf`), Buffer.from([0xe9])]), "");
  expect((await newWorktree(hidden)).worktree.record.remarks).toEqual([
    "caf\ufffd is left out, because its name is not valid Unicode.",
    "vendor/ is left out, because it is a repository of its own.",
  ]);
});

test("a worktree follows its repository to a new place", async () => {
  const { sandbox, workspace, newWorktree, close } = await startRepository({ a: "1\n" });
  const { key, top, write } = await newWorktree(hidden);
  write({ a: "2\n" });
  await close();
  const folder = path.join(sandbox.root, "moved", "here");
  mkdirSync(path.dirname(folder));
  renameSync(workspace, folder);
  const first = await openWindow(sandbox, { folder });
  await first.session.whereabouts.takeOver(workspace);
  await first.close();

  const worktree = (await openWindow(sandbox, { folder })).session.worktrees.of(key);
  await worktree.open();
  await worktree.apply();
  expect([textIn(folder, "a"), worktreesInGit(folder)]).toEqual(["2\n", [top]]);
});
