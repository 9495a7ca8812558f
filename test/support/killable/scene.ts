import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import path from "node:path";
import { onTestFinished } from "vitest";
import { Records } from "../../../src/checkout/worktree";
import { askGit, git, initRepository, labels } from "../changes";
import { scratchDir, writeFiles } from "../sandbox.mjs";
import { run, say } from "../scriptedModel.mjs";
import { filesOf, startRepository, worktreesInGit } from "../worktrees";
import { buildKillableWindow } from "./window";

const namesIn = (dir) => (existsSync(dir) ? readdirSync(dir).sort() : []);

/**
 * A repository with a submodule, and a user with staged, stashed and untracked work. One thread has edited, deleted,
 * added and renamed files, in the folder or in a worktree. `arrange` takes it from there, and `reset` returns to that.
 */
export async function setScene({ inWorktree, arrange }) {
  const window = await startRepository({
    shared: "1\n2\n3\n4\n5\n",
    staged: "old\n",
    gone: "gone\n",
    "lib/x": "x\n",
    ".gitignore": ".env\n",
    ".worktreeinclude": ".env\n",
  });
  const { model, sandbox, workspace } = window;
  sandbox.write({ "sub/s": "s\n" });
  initRepository(path.join(workspace, "sub"));
  git(workspace, "submodule add ./sub sub", "commit -m sub", "branch other");
  sandbox.write({ staged: "stashed\n" });
  git(workspace, "stash");
  sandbox.write({ staged: "staged\n", untracked: "the user's\n", ".env": "KEY=1\n" });
  git(workspace, "add staged");

  const { chat, top } = inWorktree ? await window.newWorktree() : { chat: await window.show() };
  const work = "sed s/1/one/ shared > t; cat t > shared; rm t gone; mv lib src; echo thread >> sub/s";
  model.script(run(`${work}; mkdir new; printf '\\0\\1' > new/binary; ln -s shared link`), say("Done."));
  await chat.turn();
  if (top) {
    writeFiles(top, { committed: "committed\n", indexed: "staged there\n" });
    git(top, "add committed", "commit -m thread", "add indexed");
  }
  sandbox.write({ shared: readFileSync(path.join(workspace, "shared"), "utf8").replace("5", "five") });
  chat.hide();
  const key = (await arrange?.({ ...window, chat, top })) ?? chat.key;
  await window.close();

  const spare = scratchDir();
  onTestFinished(() => rmSync(spare, { recursive: true }));
  const copy = (from, to) => execFileSync("cp", ["-a", from, to]);
  copy(sandbox.root, path.join(spare, "root"));
  const reset = () => (sandbox.remove(), copy(path.join(spare, "root"), sandbox.root));
  return { sandbox, key, reset, program: await buildKillableWindow(spare) };
}

/** What only the user may change in Git. */
export const usersGit = (top) =>
  ["", "sub"]
    .filter((name) => existsSync(path.join(top, name, ".git")))
    .map((name) => ({
      index: createHash("sha1")
        .update(readFileSync(path.join(top, name, ".git", "index")))
        .digest("hex"),
      refs: askGit(path.join(top, name), "show-ref", "--head").replace(/\n.* refs\/codex-threads\/.*/g, ""),
      stash: askGit(path.join(top, name), "stash", "list"),
    }));

/** All that a user could see of a thread, its worktree and the folder. A worktree's random name is left out. */
export async function observe({ session }, { workspace, home }, key) {
  const worktree = session.worktrees.of(key);
  const { top, data } = worktree?.site ?? {};
  const all = path.join(home, ".codex-threads", "worktrees");
  const { marks } = session.checkout.changes;
  await marks.read();
  const summary = await session.threads.use(key, async ({ changes }) => {
    await changes.settled();
    return changes.summary();
  });
  const refs = askGit(workspace, "for-each-ref", "--format=%(refname)", "refs/codex-threads").split("\n");
  const { notes = [] } = (await Records.open(session.store)).value.threads[key] ?? {};
  const state = {
    folder: filesOf(workspace),
    worktree: worktree?.isPresent ? filesOf(top) : null,
    place: worktree?.record.state ?? "folder",
    status: worktree?.isPresent && askGit(top, "--no-optional-locks", "status", "--porcelain"),
    log: worktree?.isPresent && askGit(top, "log", "--format=%s"),
    marks: marks.files.map((mark) => mark.path).sort(),
    told: [...new Set(notes.flatMap((note) => note.match(/"[^"]+"/g)))].sort(),
    undo: summary && { state: summary.state, files: labels(summary.files) },
    traces: {
      records: session.worktrees.all.map(({ record }) => [record.state, record.window, record.move]),
      inGit: worktreesInGit(workspace),
      admin: namesIn(path.join(workspace, ".git", "worktrees")),
      modules: namesIn(path.join(workspace, ".git", "codex-threads")),
      refs: [...new Set(refs.filter(Boolean).map((ref) => path.dirname(ref)))],
      onDisk: namesIn(all).filter((name) => name !== ".data"),
      data: namesIn(path.join(all, ".data")),
      scratch: data ? namesIn(data.child("scratch").dir) : [],
    },
  };
  return JSON.parse(JSON.stringify(state).replaceAll(/workspace-[\da-f]{6}/g, "NAME"));
}
