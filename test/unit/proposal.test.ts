import { expect, test } from "vitest";
import { changedLines, proposedSides } from "../../src/threads/approvals/proposal";
import { textCodec } from "../support/textCodec";

const update = (diff) => ({ path: "/missing.txt", kind: { type: "update" }, diff });

test.for([
  ["@@ -2,4 +2,3 @@\n 2\n-3\n 4\n-5\n+five\n", [[2, 4]]],
  ["@@ -0,0 +1 @@\n+new\n", [[0, 0]]],
  [
    "@@ -1,2 +1,3 @@\n 1\n+new\n 2\n@@ -9 +10 @@\n--- a rule\n\\ No newline at end of file\n+++ more\n",
    [
      [1, 1],
      [8, 8],
    ],
  ],
])("the changed lines of %j", ([diff, spans]) => {
  expect(changedLines(update(diff))).toEqual(spans);
});

test("a diff that does not parse is shown as it came", async () => {
  const diff = "@@ -1,3 +1,3 @@\n 1\r-2\r+two\r 3\r";
  expect(changedLines(update(diff))).toEqual([[0, 0]]);
  expect(await proposedSides(update(diff), textCodec())).toEqual({ before: "", after: diff });
});
