import { chmodSync, renameSync, rmSync, statSync, symlinkSync, truncateSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { noBuffers } from "../../../src/changes/buffers";
import { askGit, git } from "../../support/changes";
import { lines } from "../../support/commits";
import { writeFiles } from "../../support/sandbox.mjs";
import { filesOf, startRepository, textIn } from "../../support/worktrees";

async function start(files, options) {
  const window = await startRepository(files, options);
  const { marks } = window.session.checkout.changes;
  const marked = () => marks.files.map((mark) => path.relative(window.workspace, mark.path)).sort();
  return { ...window, marks, marked, ...(await window.newWorktree({ shown: false })) };
}

test("every kind of change arrives exactly, commits included, and the whole Apply can be undone and made again", async () => {
  const wide = (text) => Buffer.from(`\ufeff${text}`, "utf16le");
  const { workspace, top, worktree, write, marked } = await start({
    ...{ committed: "1\n", crlf: "1\r\n2", wide: wide("1\n2\n"), binary: Buffer.from([0, 1]), "run.sh": "" },
    ...{ "gone/deep/a": "", "dir/a": "", file: "", old: "renamed\n" },
  });
  const before = filesOf(workspace);
  write({ committed: "2\n" });
  git(top, "commit -am two");
  for (const name of ["gone", "dir", "file"]) rmSync(path.join(top, name), { recursive: true });
  write({
    crlf: "one\r\n2",
    wide: wide("one\n2\n"),
    binary: Buffer.from([0, 2]),
    dir: "",
    "file/a": "",
    "new/deep/secret": "",
  });
  chmodSync(path.join(top, "run.sh"), 0o755);
  chmodSync(path.join(top, "new/deep/secret"), 0o600);
  symlinkSync("crlf", path.join(top, "link"));
  renameSync(path.join(top, "old"), path.join(top, "renamed"));

  const { status, id } = await worktree.apply();
  expect([status, filesOf(workspace)]).toEqual(["done", filesOf(top)]);
  expect(marked()).toEqual(expect.arrayContaining(["committed", "crlf", "new/deep/secret", "gone/deep/a"]));
  expect([askGit(workspace, "diff", "--cached"), askGit(workspace, "log", "--format=%s")]).toEqual([
    "",
    "one",
  ]);
  expect(await worktree.losses()).toEqual({ files: [], fileCount: 0, commits: 1 });

  expect(await worktree.undo(id)).toMatchObject({ status: "done" });
  expect([filesOf(workspace), marked()]).toEqual([before, []]);
  await worktree.apply();
  expect(filesOf(workspace)).toEqual(filesOf(top));
});

test("applying again brings only what is new, and not what the user has refused", async () => {
  const { workspace, worktree, write, marks } = await start({ a: lines(1, 2, 3, 4, 5), b: "1\n" });
  write({ a: lines("one", 2, 3, 4, 5), b: "2\n" });
  await worktree.apply();
  await marks.undo(marks.files.filter((mark) => mark.path.endsWith("b")));
  expect(await worktree.apply()).toMatchObject({ status: "nothing" });
  write({ a: lines("uno", 2, 3, 4, "five") });
  await worktree.apply();
  expect([textIn(workspace, "a"), textIn(workspace, "b")]).toEqual([lines("uno", 2, 3, 4, "five"), "1\n"]);
});

test.each([
  ["Undo All", ({ marks }) => marks.undo(marks.files)],
  ["git restore", ({ workspace }) => git(workspace, "restore .")],
])(
  "an Apply that %s has taken back whole is made again, and no Update takes it out of the worktree",
  async (_, takeBack) => {
    const started = await start({ a: "1\n", b: "1\n" });
    const { workspace, top, worktree, write } = started;
    write({ a: "2\n", b: "2\n" });
    await worktree.apply();
    await takeBack(started);
    expect(await worktree.update()).toMatchObject({ status: "nothing" });
    await worktree.apply();
    expect([textIn(workspace, "a"), textIn(top, "a")]).toEqual(["2\n", "2\n"]);
  },
);

test("an Apply that is undone after an Update comes again, beside the user's lines", async () => {
  const { sandbox, workspace, worktree, write } = await start({ a: lines(1, 2, 3) });
  write({ a: lines("one", 2, 3) });
  const { id } = await worktree.apply();
  sandbox.write({ a: lines("one", 2, "mine") });
  await worktree.update();
  await worktree.undo(id);
  expect(textIn(workspace, "a")).toBe(lines(1, 2, "mine"));
  await worktree.apply();
  expect(textIn(workspace, "a")).toBe(lines("one", 2, "mine"));
});

async function conflicting() {
  const started = await start({ text: "1\n", clean: "1\n", deleted: "1\n", binary: Buffer.from([0]) });
  started.write({
    text: "theirs\n",
    clean: "2\n",
    deleted: "2\n",
    binary: Buffer.from([0, 1]),
    both: "theirs\n",
  });
  started.sandbox.write({ text: "mine\n", binary: Buffer.from([0, 2]), both: "mine\n" });
  rmSync(path.join(started.workspace, "deleted"));
  return started;
}

test("a conflict writes nothing until the user chooses, and what is left out comes up again", async () => {
  const { workspace, worktree } = await conflicting();
  const before = filesOf(workspace);
  const conflicts = async () =>
    (await worktree.apply()).conflicts.map((each) => [path.basename(each.path), each.remedy]);
  const all = [
    ["binary", undefined],
    ["both", "withMarkers"],
    ["deleted", undefined],
    ["text", "withMarkers"],
  ];
  expect([await conflicts(), filesOf(workspace)]).toEqual([all, before]);

  await worktree.apply({ skipConflicts: true });
  expect([await conflicts(), textIn(workspace, "clean"), textIn(workspace, "text")]).toEqual([
    all,
    "2\n",
    "mine\n",
  ]);
  await worktree.apply({ withMarkers: true, skipConflicts: true });
  const marked = lines(
    "<<<<<<< Current file",
    "mine",
    "=======",
    "theirs",
    `>>>>>>> Worktree ${worktree.name}`,
  );
  expect([textIn(workspace, "text"), textIn(workspace, "both")]).toEqual([marked, marked]);

  const { id } = await worktree.apply({ replace: true });
  expect([textIn(workspace, "binary"), textIn(workspace, "deleted")]).toEqual(["\0\x01", "2\n"]);
  await worktree.undo(id);
  expect(textIn(workspace, "binary")).toBe("\0\x02");
});

test("a conflict that is resolved in the worktree then applies cleanly", async () => {
  const { sandbox, workspace, top, worktree, write } = await start({ a: "1\n" });
  write({ a: "theirs\n" });
  sandbox.write({ a: "mine\n" });
  const resolving = (await worktree.apply()).conflicts.map((each) => each.path);
  await worktree.update({ withMarkers: true, resolving });
  expect([textIn(top, "a"), textIn(workspace, "a")]).toEqual([
    expect.stringContaining("theirs\n=======\nmine"),
    "mine\n",
  ]);
  write({ a: "both\n" });
  expect([(await worktree.apply()).status, textIn(workspace, "a")]).toEqual(["done", "both\n"]);
});

test.each(["worktree", "folder"])(
  "edits follow a file that the %s has renamed, both ways and more than once",
  async (renamer) => {
    const text = (...changed) =>
      lines(
        ...["alpha", "beta", "gamma", "delta", "epsilon", "zeta"].map((word) =>
          changed.includes(word) ? word.toUpperCase() : word,
        ),
      );
    const { workspace, top, worktree } = await start({ "old/a": text() });
    const [renaming, editing] = renamer === "worktree" ? [top, workspace] : [workspace, top];
    rmSync(path.join(renaming, "old"), { recursive: true });
    writeFiles(renaming, { "new/b": text("alpha"), unrelated: "other\n" });
    writeFiles(editing, { "old/a": text("zeta") });
    const before = filesOf(workspace);

    const { status, id } = await worktree.apply();
    expect([status, Object.keys(filesOf(workspace))]).toEqual(["done", ["new", "new/b", "unrelated"]]);
    expect(textIn(workspace, "new/b")).toBe(text("alpha", "zeta"));
    await worktree.undo(id);
    expect(filesOf(workspace)).toEqual(before);
    await worktree.update();
    await worktree.apply();
    expect([textIn(top, "new/b"), filesOf(workspace)]).toEqual([text("alpha", "zeta"), filesOf(top)]);
  },
);

test("unsaved edits in the same lines are a conflict too", async () => {
  const editedBuffers = { ...noBuffers, isUnsaved: (file) => file.endsWith("/a"), overlap: () => "marked" };
  const { workspace, worktree, write } = await start({ a: "1\n" }, { host: { editedBuffers } });
  write({ a: "2\n" });
  expect((await worktree.apply()).conflicts).toMatchObject([{ reason: "the same lines have unsaved edits" }]);
  expect(textIn(workspace, "a")).toBe("1\n");
});

test("an Update brings the folder's commits and edits without marks, and HEAD follows unless it has moved", async () => {
  const { sandbox, workspace, top, worktree, write, marks } = await start({ a: lines(1, 2, 3), b: "1\n" });
  write({ a: lines("one", 2, 3) });
  sandbox.write({ a: lines(1, 2, "three"), b: "2\n" });
  git(workspace, "commit -am two");
  sandbox.write({ c: "" });
  await worktree.update();
  expect([textIn(top, "a"), askGit(top, "status", "--porcelain"), marks.files]).toEqual([
    lines("one", 2, "three"),
    " M a\n?? c",
    [],
  ]);
  expect(await worktree.losses()).toEqual({ files: ["a"], fileCount: 1, commits: 0 });

  git(top, "commit -am own");
  git(workspace, "add .", "commit -m three");
  await worktree.update();
  expect(askGit(top, "log", "--format=%s")).toBe("own\ntwo\none");
});

test("line endings that Git converts, and the folder's own permissions, stay as the folder has them", async () => {
  const { workspace, newWorktree } = await startRepository({ a: "1\n2\n" });
  git(workspace, "config core.autocrlf true");
  chmodSync(path.join(workspace, "a"), 0o660);
  const { top, worktree, write } = await newWorktree({ shown: false });
  write({ a: textIn(top, "a").replace("1", "one") });
  await worktree.apply();
  expect([textIn(workspace, "a"), statSync(path.join(workspace, "a")).mode & 0o777]).toEqual([
    "one\n2\n",
    0o660,
  ]);
});

test("ignored files stay behind unless they were copied in, and a huge file is said to", async () => {
  const { sandbox, workspace, newWorktree } = await startRepository({
    ".gitignore": ".env\n*.log\n",
    ".worktreeinclude": ".env",
  });
  sandbox.write({ ".env": "A=1\n" });
  const { top, worktree, write } = await newWorktree({ shown: false });
  write({ ".env": "A=2\n", "x.log": "", huge: "" });
  truncateSync(path.join(top, "huge"), 101 * 1024 ** 2);
  expect(await worktree.apply()).toMatchObject({
    restored: [path.join(workspace, ".env")],
    leftOut: ["huge is left out, because it is larger than 100 MB."],
  });
  expect((await worktree.losses()).files).toEqual(["huge"]);
});
