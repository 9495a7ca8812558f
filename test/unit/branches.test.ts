import { expect, test } from "vitest";
import { Git } from "../../src/git/git";
import { changesIn, git } from "../support/changes";

test("a review is offered the trunk first, and neither the current branch nor an alias", async () => {
  const { folder } = changesIn({ f: "1" });
  git(folder, "init -b main", "add .", "commit -m one", "branch a-fix", "switch -c feature");
  git(
    folder,
    "update-ref refs/remotes/origin/main HEAD",
    "symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/main",
  );
  expect(await new Git(folder).baseBranches()).toEqual(["main", "origin/main", "a-fix"]);
});
