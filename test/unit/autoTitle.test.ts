import { expect, test } from "vitest";
import { titleIn } from "../../src/threads/operations/autoTitle";

test.each([
  ["Fix the retry test", "Fix the retry test"],
  ['\n  "Fix the retry test."  \nI hope that helps!', "Fix the retry test"],
  ["**Title:** Fix the retry test", "Fix the retry test"],
  ["```text\n# Fix   the\tretry test\n```", "Fix the retry test"],
  ["`retry` races `clock`", "retry races clock"],
  ["「再試行テストの修正」", "再試行テストの修正"],
  ["Fix\u202e the\u0007 test", "Fix the test"],
  ["𠮷".repeat(100), `${"𠮷".repeat(59)}…`],
  ["…\n---", ""],
])("the title in %j is %j", (answer, title) => expect(titleIn(answer)).toBe(title));
