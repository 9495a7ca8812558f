import fc from "fast-check";
import { expect, test } from "vitest";
import { Stall } from "../../src/automation/goals/stall";
import { readBudget, readGoalCommand, writeBudget } from "../../src/messages/goal";

test.each([
  ["Fix the tests", "Fix the tests", null],
  ["--budget 200k Fix\nthe tests ", "Fix\nthe tests", 200_000],
  ["--budget=1.5M 3 tests pass", "3 tests pass", 1_500_000],
  ["--budget 50,000 Go", "Go", 50_000],
  ["200k rows load in a second", "200k rows load in a second", null],
  ["The CLI takes --budget 5k", "The CLI takes --budget 5k", null],
  ["--budgets are listed", "--budgets are listed", null],
])("/goal %j", (text, objective, tokenBudget) => {
  expect(readGoalCommand(text)).toEqual({ objective, tokenBudget });
});

test.each([
  ["--budget", "as in /goal --budget 200k"],
  ["--budgte 200k Go", "as in /goal --budget 200k"],
  ["—budget 200k Go", "as in /goal --budget 200k"],
  ["--budget 200k", "needs an objective"],
  ["--budget lots Go", "number of tokens"],
  ["--budget 200 k Go", "number of tokens"],
  ["--budget -5k Go", "number of tokens"],
  ["--budget 1,5k Go", "number of tokens"],
  ["x".repeat(4001), "at most 4000"],
])("bad input %# is refused with the next step", (text, problem) => {
  expect(() => readGoalCommand(text)).toThrow(problem);
});

test("a budget and an objective come back exactly as they were written", () => {
  const budgets = fc.tuple(fc.integer({ min: 1000, max: 1e7 }), fc.constantFrom(1, 100, 1e4));
  const objectives = fc.string({ unit: "grapheme" }).filter((text) => !!text.trim());
  fc.assert(
    fc.property(budgets, objectives, ([count, scale], text) => {
      const tokenBudget = count * scale;
      expect(readBudget(writeBudget(tokenBudget))).toBe(tokenBudget);
      const terms = readGoalCommand(`--budget ${writeBudget(tokenBudget)} ${text}`);
      expect(terms).toEqual({ tokenBudget, objective: text.trim() });
    }),
  );
});

const ran = (command, text = "") => [{ kind: "command", command, text, status: "done" }];
const talk = [{ kind: "agent", text: "Working on it" }];
const CHANGE = ran("make");

/** The index of the first turn after which the goal is paused. */
function pausedAfter(turns) {
  const stall = new Stall();
  return turns.findIndex((rows) => stall.after(rows, rows === CHANGE));
}

test.each([
  ["only talk", [talk, talk, talk], 2],
  ["repeat a command", [1, 2, 3, 4].map((n) => ran("npm test", `failed in ${n} s`)), 3],
  ["go round in a circle", [ran("a"), ran("b"), ran("a"), talk, ran("b")], 4],
  ["read something new", ["a", "b", "c", "d"].map((name) => ran(`cat ${name}`)), -1],
  ["find something new", ["a", "b", "c", "d"].map((text) => ran("next", text)), -1],
  ["change files", [CHANGE, CHANGE, CHANGE, CHANGE], -1],
  ["test again after a change", [ran("t"), ran("t"), ran("t"), CHANGE, ran("t"), talk, talk], -1],
  ["hear from the user", [talk, talk, [{ kind: "user" }], talk, talk], -1],
])("turns that %s", (_, turns, index) => {
  expect(pausedAfter(turns)).toBe(index);
});
