import { expect, test } from "vitest";
import { factsOf, groupRows } from "../../src/session/list/rows";
import { countActivities } from "../../src/session/list/statusText";

const row = (key, more) => ({ key, title: key, at: 0, changed: 0, unreviewed: 0, commands: [], ...more });
const outline = (rows) => groupRows(rows).map(({ title, rows }) => [title, ...rows.map(({ key }) => key)]);

test("a thread is in the most urgent group that takes it, newest first", () => {
  expect(
    outline([
      row("kept", { changed: 2 }),
      row("unreviewed", { unreviewed: 1, at: 1 }),
      row("unread", { activity: "unread", at: 2 }),
      row("editing", { activity: "running", unreviewed: 1 }),
      row("failed", { activity: "unfinished" }),
      row("asking", { activity: "waiting", unreviewed: 1, at: 1 }),
    ]),
  ).toEqual([
    ["Waiting for you", "asking", "failed"],
    ["Running", "editing"],
    ["Ready for review", "unread", "unreviewed"],
    ["Recent", "kept"],
  ]);
});

test("past the latest ten, only a thread with a worktree or a command stays in Recent", () => {
  const latest = Array.from({ length: 10 }, (_, n) => row(`new ${n}`, { at: 100 - n }));
  const older = [row("old"), row("worktree", { worktree: "w" }), row("server", { commands: [{}] })];
  expect(outline([...older, ...latest])).toEqual([
    ["Recent", ...latest.map(({ key }) => key), "worktree", "server"],
  ]);
});

test("a row's facts are its counts, its worktree, and its time unless it is at work", () => {
  const at = new Date(2030, 0, 5, 9, 7).getTime();
  const facts = (more, now = at) => factsOf(row("", { at, ...more }), now);
  expect(facts({ changed: 3, unreviewed: 2, worktree: "fix", step: "Working" })).toEqual([
    "3 files, 2 to review",
    "worktree fix",
  ]);
  expect(facts({ changed: 3, unreviewed: 3, unapplied: 1, step: "Working" })).toEqual(["1 file to apply"]);
  expect(facts({ changed: 1 })).toEqual(["1 file changed", expect.stringMatching(/9.07/)]);
  expect(facts({}, at + 86_400_000)).toEqual([expect.stringContaining("5")]);
});

test("the status bar counts every state together", () => {
  expect(countActivities(["running", "unread", "waiting", "running"])).toBe(
    "1 waiting, 2 running, 1 finished",
  );
});
