import { describe, expect, test } from "vitest";
import { askGit, git } from "../../support/changes";
import { run, say } from "../../support/scriptedModel.mjs";
import { startRepository, worktreesInGit } from "../../support/worktrees";

async function started() {
  const window = await startRepository({ a: "1\n", b: "b\n" });
  const made = await window.newWorktree();
  const { model, workspace } = window;
  const { chat } = made;
  const { commit } = chat.thread;
  return {
    ...window,
    ...made,
    commit,
    async change(text) {
      model.script(run(`echo ${text} > a`), say("Done."));
      await chat.turn();
    },
    async confirm(message) {
      await commit.begin(message);
      await commit.confirm(message);
    },
    subjectOf: (name) => askGit(workspace, "log", "-1", "--format=%s", name),
    branches: () => askGit(workspace, "branch", "--format=%(refname:short)").split("\n"),
    lastRemark: () => chat.view.remarks.at(-1).text,
  };
}

describe("a worktree's branch", () => {
  test("is made once the card is committed, can be checked out in the folder, and a cancel makes none", async () => {
    const { chat, commit, change, confirm, branches, subjectOf, lastRemark, workspace, write } =
      await started();
    await change("two");
    await commit.beginBranch("cancelled");
    await commit.cancel();
    await confirm("On none");
    expect([branches(), lastRemark()]).toEqual([["main"], expect.stringContaining("on no branch")]);

    await change("three");
    write({ b: "the user's own\n" });
    await commit.beginBranch("topic/one");
    expect([chat.view.commit.destination, branches()]).toEqual(["new branch topic/one", ["main"]]);
    await commit.confirm("Three");
    expect([subjectOf("topic/one"), chat.view.worktree.branch]).toEqual(["Three", "topic/one"]);
    expect(lastRemark()).toMatch(/^Created the branch topic\/one\. .* 1 file /);
    git(workspace, "switch topic/one");
    expect(worktreesInGit(workspace)).toHaveLength(1);
  });

  test("follows later commits only where that takes nothing from anyone", async () => {
    const { chat, commit, change, confirm, subjectOf, lastRemark, workspace } = await started();
    await commit.beginBranch("topic");
    expect([chat.view.commit, subjectOf("topic")]).toEqual([null, "one"]);
    await change("two");
    await confirm("Two");
    expect(subjectOf("topic")).toBe("Two");

    git(workspace, "switch topic");
    await change("three");
    await confirm("Three");
    expect(lastRemark()).toBe(
      `The commit is not on the branch topic, because it is checked out in ${workspace}.`,
    );
    git(workspace, "commit --allow-empty -m Mine", "switch main");
    await change("four");
    await confirm("Four");
    expect([subjectOf("topic"), lastRemark()]).toEqual(["Mine", expect.stringContaining("has commits")]);

    git(workspace, "branch -D topic");
    await change("five");
    await confirm("Five");
    expect([chat.view.worktree.branch, lastRemark()]).toEqual([
      undefined,
      expect.stringContaining("deleted"),
    ]);
  });

  test("takes no name that Git refuses or has, even one that is taken while the card is open", async () => {
    const { worktree, commit, change, subjectOf, lastRemark, workspace } = await started();
    git(workspace, "switch -c topic/one", "switch main");
    const refused = [
      "",
      "main",
      "topic",
      "main/x",
      "a b",
      "a..b",
      "-f",
      "--force",
      "HEAD",
      "@",
      "@{-1}",
      "x.lock",
    ];
    for (const name of refused) expect(await worktree.branch.whyNot(name), name).toBeTypeOf("string");
    expect(await worktree.branch.whyNot("topic/zwölf")).toBeUndefined();

    await change("two");
    await commit.beginBranch("late");
    git(workspace, "branch late");
    await commit.confirm("Two");
    expect([subjectOf("late"), lastRemark()]).toEqual([
      "one",
      expect.stringContaining("only in the worktree"),
    ]);
  });
});
