import { existsSync, rmSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { askGit } from "../../support/changes";
import { patch, run, say } from "../../support/scriptedModel.mjs";
import { startRepository, textIn } from "../../support/worktrees";

async function start() {
  const window = await startRepository({ a: "1\n", b: "b\n" });
  const made = await window.newWorktree();
  window.model.script(
    patch("*** Update File: a", "@@", "-1", "+one"),
    run("rm b; echo new > c"),
    say("Done."),
  );
  const { turnId } = await made.chat.turn();
  const { marks } = window.session.checkout.changes;
  const marked = () => marks.files.map((mark) => path.relative(made.top, mark.path)).sort();
  return { ...window, ...made, turnId, marks, marked };
}

test("the marks of a removed worktree wait, and are back with it", async () => {
  const { session, chat, top, key, show, marks, marked } = await start();
  const shown = marks.files;
  await session.threads.archive(chat.thread);
  expect(marked()).toEqual([]);
  await marks.load();
  await marks.dropReverted(shown);
  expect([await marks.undo(shown), existsSync(top)]).toEqual([{ status: "nothing" }, false]);

  await (await show(key)).thread.restore();
  expect(marked()).toEqual(["a", "b", "c"]);
  expect(await marks.undo(marks.files)).toMatchObject({ status: "done" });
  expect([textIn(top, "a"), textIn(top, "b")]).toEqual(["1\n", "b\n"]);
});

test("nothing is undone into a worktree that was deleted by hand, and its marks come back", async () => {
  const { chat, top, worktree, turnId, marks, marked } = await start();
  rmSync(top, { recursive: true });
  await marks.dropReverted();
  await marks.load();
  expect(marked()).toEqual([]);
  expect(await chat.thread.changes.undo({ turn: turnId }, { skipConflicts: true })).toMatchObject({
    status: "unavailable",
  });
  expect(existsSync(top)).toBe(false);
  await worktree.open({ recreate: true });
  await marks.load();
  expect(marked()).toEqual(["a", "b", "c"]);
});

test("a thread's changes are committed in its worktree, and the folder's branch stays", async () => {
  const { workspace, chat, top, marked } = await start();
  for (const setting of ["user.name Someone", "user.email someone@example.com"]) {
    askGit(workspace, "config", ...setting.split(" "));
  }
  await chat.thread.commit.begin("Mine");
  await chat.thread.commit.confirm("Mine");
  await chat.idle();
  expect([askGit(top, "log", "--format=%s"), askGit(top, "status", "--porcelain"), marked()]).toEqual([
    "Mine\none",
    "",
    [],
  ]);
  expect([askGit(workspace, "log", "--format=%s"), askGit(workspace, "status", "--porcelain")]).toEqual([
    "one",
    "",
  ]);
});
