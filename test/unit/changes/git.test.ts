import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterEach, expect, test, vi } from "vitest";
import { bytesIn, changesIn, git, labels, treeOf } from "../../support/changes";
import { writeFiles } from "../../support/sandbox.mjs";
import { spyOnFs } from "../../support/spyOnFs";

afterEach(() => vi.unstubAllEnvs());

const FILE_BYTES = 10_000;
/** Enough of them for a snapshot to ask Git what it holds. */
const many = Object.fromEntries(
  Array.from({ length: 250 }, (_, n) => [`src/${n}`, `${n}\n`.padEnd(FILE_BYTES, "x")]),
);

/** Files that are older than the index, as in any repository that has been in use for a moment. */
function commitAll(folder) {
  for (const name of fs.readdirSync(folder, { recursive: true })) {
    fs.utimesSync(path.join(folder, name), 1000, 1000);
  }
  git(folder, "add .", "commit -m all");
}

async function expectUndoOfDeletion(w, names) {
  const before = w.tree();
  const turn = await w.turn(() => names.forEach((name) => fs.rmSync(w.at(name))));
  expect(await w.changes.undo(turn)).toMatchObject({ status: "done" });
  expect(w.tree()).toEqual(before);
}

test.each([
  ["as it was committed", () => {}],
  [
    "whose index is out of date",
    (w) => Object.keys(many).forEach((name) => fs.utimesSync(w.at(name), 2000, 2000)),
  ],
])("what Git holds is not copied, and nothing is written to a repository %s", async (_, age) => {
  const w = changesIn(many);
  git(w.folder, "init");
  fs.chmodSync(w.at("src/1"), 0o600);
  commitAll(w.folder);
  age(w);
  await expectUndoOfDeletion(w, ["src/1"]);
  expect(bytesIn(w.storage)).toBeLessThan(20 * FILE_BYTES);
});

test("files that differ from their blobs come back exactly, and no filter runs", async () => {
  const odd = {
    "mixed.txt": "a\r\nb\n",
    "secret.rot": "abc\n",
    "id.c": "$Id$\n",
    assumed: "old\n",
    dirty: "old\n",
  };
  const w = changesIn({ ...many, ...odd, ".gitattributes": "*.txt text\n*.rot filter=rot\n*.c ident\n" });
  const ran = path.join(w.root, "ran");
  git(w.folder, "init");
  execFileSync("git", ["config", "filter.rot.clean", `touch ${ran}; tr a-m n-z`], { cwd: w.folder });
  commitAll(w.folder);
  git(w.folder, "update-index --assume-unchanged assumed");
  w.write({ assumed: "new\n", dirty: "new\n" });
  fs.rmSync(ran);
  await expectUndoOfDeletion(w, Object.keys(odd));
  expect(fs.existsSync(ran)).toBe(false);
});

test("neither a snapshot nor history depends on a blob that Git has dropped", async () => {
  const w = changesIn(many);
  git(w.folder, "init", "add .");
  const first = await w.turn({ "src/1": "edited\n" });
  git(w.folder, "rm -rf --cached src", "prune");
  await expectUndoOfDeletion(w, ["src/2"]);
  await w.changes.undo(first);
  expect(w.read("src/1")).toBe(many["src/1"]);
});

test("a folder within a repository borrows its blobs too", async () => {
  const w = changesIn(many);
  git(w.root, "init", "add workspace");
  await expectUndoOfDeletion(w, ["src/1"]);
  expect(bytesIn(w.storage)).toBeLessThan(20 * FILE_BYTES);
});

test("a linked worktree obeys the repository's exclude file and the user's global one", async () => {
  const w = changesIn();
  const main = path.join(w.root, "main");
  writeFiles(w.root, { "main/f": "1\n", "config/git/ignore": "global/\n" });
  vi.stubEnv("XDG_CONFIG_HOME", path.join(w.root, "config"));
  vi.stubEnv("GIT_CONFIG_GLOBAL", path.join(w.root, "no-config"));
  git(main, "init", "add .", "commit -m one", `worktree add ${w.folder}`);
  writeFiles(main, { ".git/info/exclude": "excluded/\n" });
  await w.turn({ "global/a": "x\n", "excluded/a": "x\n", "src/a": "x\n" });
  expect(labels(w.changes.summary().files)).toEqual(["src/a"]);
});

test("marks outlast a change of any ref but HEAD", async () => {
  const w = changesIn({ f: "1\n" });
  // An older Git does not know this setting, and keeps its refs in files.
  git(w.folder, "-c init.defaultRefFormat=reftable init", "add .", "commit -m one");
  await w.turn({ f: "2\n" });
  git(w.folder, "update-ref refs/remotes/origin/main HEAD", "pack-refs --all");
  await w.marks.load();
  expect(w.marks.files).toHaveLength(1);
});

test("all of it works without Git", async () => {
  const w = changesIn({ ...many, ".gitignore": "out/\n" });
  git(w.folder, "init", "add .");
  const repository = treeOf(w.at(".git"));
  vi.stubEnv("PATH", w.root);
  await w.turn({ "src/1": "edited\n", "out/a": "x\n" });
  await w.marks.load();
  expect(await w.marks.undo(w.marks.files)).toEqual({ status: "done", restored: [w.at("src/1")] });
  expect([w.read("src/1"), treeOf(w.at(".git"))]).toEqual([many["src/1"], repository]);
});

test("the pop of an older stash is noticed too", async () => {
  const w = changesIn({ a: "1\n", b: "1\n" });
  git(w.folder, "init -q", "add .", "commit -qm x");
  w.write({ a: "my work\n" });
  git(w.folder, "stash -q");
  w.write({ b: "other work\n" });
  git(w.folder, "stash -q");
  const scope = await w.turn(() => git(w.folder, "stash pop -q stash@{1}"));
  await w.changes.undo(scope);
  expect(w.read("a")).toBe("my work\n");
});

test("with Git's help a scan still sees every kind of change, and runs no filter", async () => {
  const files = {
    ...many,
    ".gitattributes": "*.rot filter=rot\n",
    "src/a.rot": "abc\n",
    "src/.gitignore": "out/\n",
  };
  const w = changesIn(files, { limits: { unassistedFiles: 1 } });
  const ran = path.join(w.root, "ran");
  git(w.folder, "init");
  execFileSync("git", ["config", "filter.rot.clean", `touch ${ran}; cat`], { cwd: w.folder });
  commitAll(w.folder);
  // With a time after the index's, Git would compare this file's content.
  fs.utimesSync(w.at("src/a.rot"), 4e9, 4e9);
  git(w.folder, "add .", "update-index --assume-unchanged src/3");
  fs.rmSync(ran);
  // Git compares times to the second.
  await sleep(2100);
  await w.turn({});

  const looks = spyOnFs("lstatSync");
  const edited = await w.turn(() => {
    w.write({ "src/1": many["src/1"].replace("x", "y"), "src/3": "assumed\n" });
    fs.utimesSync(w.at("src/1"), 1000, 1000);
    fs.chmodSync(w.at("src/2"), 0o600);
  });
  const wasLookedAt = (name) => looks.mock.calls.some(([file]) => file === w.at(name));
  expect(["src/1", "src/4"].map(wasLookedAt)).toEqual([true, false]);
  const added = await w.turn({ "src/new": "x\n", "src/out/x": "x\n" });
  const staged = await w.turn(() => {
    w.write({ "src/5": "staged\n" });
    git(w.folder, "-c filter.rot.clean= add src/5");
  });
  const [first, second, third] = [edited, added, staged].map(({ turn }) => w.changes.summary(turn));
  expect([first.files, second.files, third.unsure].map(labels)).toEqual([
    ["src/1", "src/2", "src/3"],
    ["src/new"],
    ["src/5"],
  ]);
  expect(fs.existsSync(ran)).toBe(false);
});
