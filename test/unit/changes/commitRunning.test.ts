import { chmodSync, existsSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { askGit, changesIn, git, initRepository, writeHook } from "../../support/changes";
import { five, lines, repository } from "../../support/commits";
import { writeFiles } from "../../support/sandbox.mjs";

test("a failed hook gives its output and changes nothing", async () => {
  const w = repository({ f: five, staged: "1\n" });
  await w.turn({ f: lines("one", 2, 3, 4, 5), intended: "i\n", new: "n\n" });
  w.write({ staged: "2\n" });
  git(w.folder, "add staged", "add --intent-to-add intended");
  writeHook(w.folder, "pre-commit", "git diff --cached --name-only; echo refused >&2; exit 1");
  const state = () => [w.git("rev-parse", "HEAD"), w.git("status", "--porcelain=2"), w.changes.review.list];
  const before = state();
  await expect(w.commit()).rejects.toMatchObject({ output: "f\nintended\nnew\nrefused\n" });
  expect(state()).toEqual(before);
});

test("what hooks do to the message and the files is committed, and so is a signature", async () => {
  const w = repository();
  await w.turn({ new: "n\n" });
  writeHook(w.folder, "pre-commit", "echo formatted > new; git add new");
  writeHook(w.folder, "commit-msg", 'echo "Hooked: yes" >> "$1"');
  writeHook(w.folder, "sign", `cat >/dev/null; printf '\\n[GNUPG:] SIG_CREATED \\n' >&2; echo SIGNED`);
  git(w.folder, "config commit.gpgsign true", `config gpg.program ${w.at(".git/hooks/sign")}`);
  expect((await w.commit()).changedByHooks).toEqual(["new"]);
  expect(w.git("cat-file", "commit", "HEAD")).toMatch(/gpgsig SIGNED[^]*Hooked: yes/);
  expect([w.head().new, w.git("status", "--porcelain")]).toEqual(["formatted\n", ""]);
});

/** Starts a commit, and waits until it is in a hook that puts a file aside and brings it back on Ctrl+C. */
async function commitUpToHook(w, hook = "pre-commit") {
  const script = "trap 'sleep 0.3; mv ../aside f; exit 1' INT; mv f ../aside; while :; do sleep 0.05; done";
  writeHook(w.folder, hook, script);
  const stopper = new AbortController();
  const committing = w.commit({}, w, stopper.signal);
  await expect.poll(() => existsSync(path.join(w.root, "aside"))).toBe(true);
  rmSync(w.at(`.git/hooks/${hook}`));
  return () => (stopper.abort(), committing);
}

test("a commit that is stopped in a hook lets it tidy up, and changes nothing", async () => {
  const w = repository();
  await w.turn({ new: "n\n" });
  const stop = await commitUpToHook(w);
  await expect(stop()).rejects.toThrow("did not make the commit");
  expect([w.git("rev-list", "--count", "HEAD"), w.git("status", "--porcelain")]).toEqual(["1", "?? new"]);
});

test("a stop in a hook after the commit still reports the commit", async () => {
  const w = repository();
  await w.turn({ new: "n\n" });
  const stop = await commitUpToHook(w, "post-commit");
  expect([(await stop()).commit, w.git("status", "--porcelain")]).toEqual([w.git("rev-parse", "HEAD"), ""]);
});

test("the user's commit during a hook is not taken for ours, and no revert of it is staged", async () => {
  const w = repository({ f: five, a: "1\n" });
  await w.turn({ a: "2\n", b: "b\n" });
  const stop = await commitUpToHook(w);
  git(w.folder, "commit -m mine a");
  await expect(stop()).rejects.toThrow("did not make the commit");
  expect(w.git("status", "--porcelain")).toBe("?? b");
});

test("a linked worktree commits to its own branch, with the hooks of core.hooksPath", async () => {
  const w = changesIn(
    {},
    {
      prepare({ folder }) {
        const main = path.join(path.dirname(folder), "main");
        writeFiles(main, { f: five, "hooks/commit-msg": '#!/bin/sh\necho hooked > "$1"\n' });
        chmodSync(path.join(main, "hooks", "commit-msg"), 0o755);
        initRepository(main);
        git(main, "config core.hooksPath hooks", `worktree add -b side ${folder}`);
      },
    },
  );
  await w.turn({ new: "n\n" });
  const preview = await w.changes.commits.preview(w.folder, new Map());
  await w.changes.commits.commit(preview, new Map(), "Message", new AbortController().signal);
  expect([
    askGit(w.folder, "log", "--format=%s", "main..side"),
    askGit(w.folder, "status", "--porcelain"),
  ]).toEqual(["hooked", ""]);
});

test.for([
  [
    "a merge",
    (w) => writeFileSync(w.at(".git/MERGE_HEAD"), w.git("rev-parse", "HEAD")),
    "A merge is in progress",
  ],
  ["a locked index", (w) => writeFileSync(w.at(".git/index.lock"), ""), "index.lock"],
])("%s stops a commit, which says so", async ([, obstruct, message]) => {
  const w = repository();
  await w.turn({ new: "n\n" });
  obstruct(w);
  await expect(w.commit()).rejects.toThrow(message);
  expect(w.head()).toEqual({ f: five });
});

test("nothing is committed but what was shown", async () => {
  const w = repository();
  await w.turn({ a: "a\n" });
  const shown = await w.preview();
  await w.turn({ b: "b\n" });
  const outcome = await w.changes.commits.commit(shown, new Map(), "Message", new AbortController().signal);
  expect([outcome.outdated.names, w.head()]).toEqual([["a", "b"], { f: five }]);
});
