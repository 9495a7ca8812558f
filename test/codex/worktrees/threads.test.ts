import { existsSync, rmSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { askGit, git, labels } from "../../support/changes";
import { copiesOf, patch, run, say } from "../../support/scriptedModel.mjs";
import { filesOf, openWindow, startRepository, textIn, worktreesInGit } from "../../support/worktrees";

const edit = (name, from, to) => patch(`*** Update File: ${name}`, "@@", `-${from}`, `+${to}`);
const marked = ({ checkout }) => checkout.changes.marks.files.map((mark) => mark.path);

test("a thread works in its worktree, is in the folder's History, and its work is applied for review", async () => {
  const { model, sandbox, workspace, session, newWorktree } = await startRepository({
    a: "1\n2\n3\n",
    "AGENTS.md": "Be brief.\n",
  });
  sandbox.write({ "AGENTS.md": "Uncommitted rule.\n" });
  const { chat, top } = await newWorktree();
  model.script(edit("a", "1", "one"), run(`echo new > b; echo astray > ${workspace}/c`), say("Done."));
  await chat.turn("Change it.");

  expect(copiesOf(model.last, "Uncommitted rule.")).toBe(1);
  expect(Object.keys(filesOf(workspace))).toEqual(["AGENTS.md", "a"]);
  expect([textIn(workspace, "a"), textIn(top, "a")]).toEqual(["1\n2\n3\n", "one\n2\n3\n"]);
  expect(labels(chat.view.review.files)).toEqual(["a", "b"]);
  expect((await session.history.page({ query: "", archived: false })).entries).toMatchObject([
    { key: chat.key },
  ]);

  sandbox.write({ a: "1\n2\nmine\n" });
  expect(await session.worktrees.apply(chat.thread)).toMatchObject({ status: "done" });
  expect([textIn(workspace, "a"), textIn(workspace, "b")]).toEqual(["one\n2\nmine\n", "new\n"]);
  expect(marked(session).sort()).toEqual([path.join(workspace, "a"), path.join(workspace, "b")]);
  expect(chat.view.worktree).toMatchObject({ state: "ready", transfer: { kind: "apply", fileCount: 2 } });

  await session.worktrees.update(chat.thread);
  await chat.turn("Next.");
  await chat.turn("And next.");
  expect(copiesOf(model.last, 'brought newer work from their own checkout into these files: "a".')).toBe(1);
});

test("a thread moves to a worktree and back with its changes, its marks and its Undo", async () => {
  const { model, sandbox, workspace, session, show } = await startRepository({
    a: "1\n2\n3\n",
    "lib/x": "x\n",
  });
  let chat = await show();
  model.script(edit("a", "1", "one"), run("mv lib src; echo new > b"), say("Done."));
  const { turnId } = await chat.turn("Change it.");
  sandbox.write({ a: "one\n2\nmine\n" });
  chat.thread.draft.restore("Half typed", []);

  expect(await session.worktrees.moveIn(chat.thread)).toMatchObject({ status: "done" });
  chat = await show(chat.key);
  const top = chat.thread.checkout.root;
  expect(Object.keys(filesOf(workspace))).toEqual(["a", "lib", "lib/x"]);
  expect(Object.keys(filesOf(top))).toEqual(["a", "b", "src", "src/x"]);
  expect([textIn(workspace, "a"), textIn(top, "a")]).toEqual(["1\n2\nmine\n", "one\n2\nmine\n"]);
  expect(
    marked(session)
      .map((file) => path.relative(top, file))
      .sort(),
  ).toEqual(["a", "b", "src"]);
  expect(chat.thread.draft.text).toBe("Half typed");
  expect((await chat.thread.checkout.worktree.losses()).files).toEqual(["a", "b", "lib/x", "src/x"]);

  model.script(run("pwd > where"), say("Done."));
  await chat.turn("Where?");
  expect(textIn(top, "where")).toBe(`${top}\n`);
  expect(copiesOf(model.last, "The user has moved this thread")).toBe(1);

  expect(await session.worktrees.moveOut(chat.thread)).toMatchObject({ status: "done" });
  chat = await show(chat.key);
  expect(Object.keys(filesOf(workspace))).toEqual(["a", "b", "src", "src/x", "where"]);
  expect(
    marked(session)
      .map((file) => path.relative(workspace, file))
      .sort(),
  ).toEqual(["a", "b", "src", "where"]);
  expect([existsSync(top), worktreesInGit(workspace), chat.view.worktree]).toEqual([false, [], null]);
  expect(await chat.thread.changes.undo({ turn: turnId })).toMatchObject({ status: "done" });
  expect(Object.keys(filesOf(workspace))).toEqual(["a", "lib", "lib/x", "where"]);
  expect(textIn(workspace, "a")).toBe("1\n2\nmine\n");
});

test("a move that conflicts, either way, leaves both as they were", async () => {
  const { model, sandbox, workspace, session, show, newWorktree } = await startRepository({ a: "1\n" });
  const inFolder = await show();
  model.script(edit("a", "1", "one"), run("echo new > b"), say("Done."));
  await inFolder.turn();
  sandbox.write({ a: "mine\n" });
  const before = filesOf(workspace);
  expect(await session.worktrees.moveIn(inFolder.thread)).toMatchObject({ status: "conflict" });
  expect([filesOf(workspace), worktreesInGit(workspace), session.worktrees.all]).toEqual([before, [], []]);

  const { chat, top, write } = await newWorktree();
  write({ a: "theirs\n", c: "c\n" });
  sandbox.write({ a: "mine again\n" });
  expect(await session.worktrees.moveOut(chat.thread)).toMatchObject({ status: "conflict" });
  expect([(await show(chat.key)).thread.checkout.root, existsSync(path.join(workspace, "c"))]).toEqual([
    top,
    false,
  ]);
});

test("archiving removes the worktree, and restoring brings its work back", async () => {
  const { model, sandbox, workspace, session, newWorktree, close } = await startRepository({ a: "1\n" });
  const { chat, top, key } = await newWorktree();
  model.script(edit("a", "1", "one"), say("Done."));
  const { turnId } = await chat.turn();
  const before = filesOf(top);
  await session.threads.archive(chat.thread);
  expect([existsSync(top), worktreesInGit(workspace)]).toEqual([false, []]);
  await close();

  const again = await (await openWindow(sandbox)).show(key);
  await again.until(() => again.view.unavailable?.cause === "archived");
  expect(existsSync(top)).toBe(false);
  await again.thread.restore();
  expect([filesOf(top), again.view.unavailable]).toEqual([before, null]);
  expect(await again.thread.changes.undo({ turn: turnId })).toMatchObject({ status: "done" });
  expect(textIn(top, "a")).toBe("1\n");
});

test("deleting a thread says what would be lost, and leaves nothing of its worktree", async () => {
  const { workspace, session, newWorktree } = await startRepository({ a: "1\n" });
  const { chat, top, key, write, worktree } = await newWorktree();
  await chat.turn();
  write({ a: "2\n" });
  git(top, "commit -am two");
  expect(await session.worktrees.cleanUp.lossesOf(key)).toEqual({ files: ["a"], fileCount: 1, commits: 1 });
  await session.threads.delete(chat.thread);
  expect([top, worktree.site.data.dir].filter(existsSync)).toEqual([]);
  expect([worktreesInGit(workspace), session.worktrees.all]).toEqual([[], []]);
  expect(askGit(workspace, "for-each-ref", "--format=%(refname)")).toBe("refs/heads/main");
});

test("a fork shares the worktree, which stays until both are archived", async () => {
  const { session, show, newWorktree } = await startRepository({ a: "1\n" });
  const { chat, top } = await newWorktree();
  await chat.turn();
  const fork = await show(await chat.thread.fork());
  expect(fork.thread.checkout.root).toBe(top);
  await session.threads.archive(chat.thread);
  expect(existsSync(top)).toBe(true);
  await session.threads.archive(fork.thread);
  expect(existsSync(top)).toBe(false);
});

test("a fork's Undo does not reach into the checkout that its origin has moved to", async () => {
  const { model, workspace, session, show, newWorktree } = await startRepository({ a: "1\n" });
  const { chat } = await newWorktree();
  model.script(edit("a", "1", "one"), say("Done."));
  const { turnId } = await chat.turn("Change it.");
  const fork = await show(await chat.thread.fork());
  await session.worktrees.moveOut(chat.thread);
  expect(await fork.thread.changes.undo({ turn: turnId })).toMatchObject({ status: "unavailable" });
  expect(textIn(workspace, "a")).toBe("one\n");
});

test("a worktree that was deleted by hand holds a message back, and is recreated with its commits and turns", async () => {
  const { model, sandbox, workspace, newWorktree } = await startRepository({ a: "1\n", b: "b\n" });
  sandbox.write({ untracked: "u\n" });
  const { chat, top, worktree, write } = await newWorktree();
  write({ b: "committed\n" });
  git(top, "commit -am two");
  model.script(edit("a", "1", "one"), run("mkdir d; mv untracked d/moved"), say("Done."));
  await chat.turn();
  const before = filesOf(top);
  rmSync(top, { recursive: true });

  await chat.send("Go on.");
  await chat.idle();
  expect(chat.view.outbox).toMatchObject([
    { state: "held", problem: expect.stringContaining("has been deleted") },
  ]);
  expect(chat.view.worktree.state).toBe("missing");
  await worktree.open({ recreate: true });
  expect([filesOf(top), askGit(top, "log", "--format=%s"), worktreesInGit(workspace)]).toEqual([
    before,
    "two\none",
    [top],
  ]);
  model.script(run("echo again > c"), say("Done."));
  await chat.retry();
  await chat.idle();
  expect(textIn(top, "c")).toBe("again\n");
});

test("a message waits for the setup, which a workspace has to have allowed once for each text", async () => {
  const worktreeSetup = {
    command: "echo installing; test -f ok && echo done > installed",
    fromWorkspace: true,
  };
  const { model, newWorktree, settings } = await startRepository(
    { a: "1\n" },
    { settings: { worktreeSetup } },
  );
  const { chat, top, worktree, write } = await newWorktree();
  const sent = chat.thread.submit({ text: "Go.", origin: "user" });
  await chat.until(() => chat.thread.status.activity === "waiting");
  expect(chat.view.worktree.setup).toEqual({ step: "asking", command: worktreeSetup.command, output: "" });

  await worktree.setup.allow(worktreeSetup.command);
  expect(chat.view.worktree.setup).toMatchObject({
    step: "failed",
    output: "installing\n",
    problem: "It ended with exit code 1.",
  });
  expect(model.requests).toEqual([]);
  write({ ok: "" });
  await worktree.setup.begin();
  expect([(await sent.finished).status, textIn(top, "installed")]).toEqual(["completed", "done\n"]);

  const second = await newWorktree();
  await second.chat.until(() => second.chat.view.worktree.setup?.step === "failed");
  settings.worktreeSetup = { command: "echo other", fromWorkspace: true };
  await second.worktree.setup.begin();
  expect(second.chat.view.worktree.setup.step).toBe("asking");
  await second.worktree.setup.skip();
  await second.chat.turn();
});

test("a thread that switches back and forth before its first message leaves nothing, and is told of no move", async () => {
  const { model, workspace, session, show, newWorktree } = await startRepository({ a: "1\n" });
  const { chat, key, worktree } = await newWorktree();
  await session.worktrees.moveOut(chat.thread);
  expect([worktree.record.state, askGit(workspace, "for-each-ref", "refs/codex-threads")]).toEqual([
    "planned",
    "",
  ]);
  await session.worktrees.moveIn((await show(key)).thread);
  await (await show(key)).turn();
  expect(copiesOf(model.last, "has moved this thread")).toBe(0);
});

test("an Apply that was undone stays undone when the thread then moves to the folder", async () => {
  const { model, session, newWorktree } = await startRepository({ a: "1\n" });
  const { chat, worktree } = await newWorktree();
  model.script(edit("a", "1", "one"), say("Done."));
  await chat.turn();
  await worktree.undo((await session.worktrees.apply(chat.thread)).id);
  await session.worktrees.moveOut(chat.thread);
  await session.checkout.changes.transfers.refresh();
  expect(worktree.transfers).toMatchObject([{ isUndone: true }]);
});
