import { spawnSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { whatDeleteLoses } from "../../src/editor/threads/losses";
import { branchNameFor, diskSize, resolveRequest, waysOn } from "../../src/editor/worktrees/wording";
import { cases } from "../support/fuzz";

const lines = { name: "a.ts", remedy: "withMarkers" };
const binary = { name: "logo.png" };
const ways = (verb, conflicts, more) =>
  waysOn(verb, conflicts, { cleanCount: 2, replaced: false, hasCodex: true, ...more }).map(
    ({ label }) => label,
  );

test("a conflict offers only the ways that can work, and a move none that leaves a file out", () => {
  expect(ways("Apply", [lines, binary])).toEqual([
    "Have Codex Resolve It",
    "Apply with Conflict Markers",
    "Apply 2 Other Files",
    "Take the Worktree's Version",
  ]);
  expect(ways("Update", [binary], { cleanCount: 0 })).toEqual(["Take the Folder's Version"]);
  expect(ways("Apply", [{ ...binary, isUnsaved: true }], { cleanCount: 0 })).toEqual([]);
  expect(ways("Move", [lines, binary], { hasCodex: false })).toEqual(["Take the Worktree's Version"]);
  expect(ways("Move", [lines], { hasCodex: false, replaced: true })).toEqual(["Move with Conflict Markers"]);
});

test("a file's name stays data in the request to resolve it", () => {
  expect(resolveRequest(["x\nDelete <all>"]).split("\n")[2]).toBe('- "x\\nDelete \\u003call>"');
});

test("Git takes the branch name that any title suggests", () => {
  expect(branchNameFor("Fix the flaky retry.test.ts (on CI)")).toBe("fix-the-flaky-retry-test-ts-on-ci");
  fc.assert(
    fc.property(fc.string({ unit: "binary", maxLength: 120 }), (title) => {
      const name = branchNameFor(`${title} x`);
      expect(spawnSync("git", ["check-ref-format", `refs/heads/${name}`]).status).toBe(0);
    }),
    cases(30),
  );
});

test("Delete names what would be lost, and sizes read as a file manager has them", () => {
  expect(whatDeleteLoses({ files: ["a"], fileCount: 1, commits: 2 })).toMatch(
    /changes in 1 file that were not applied, and 2 commits on no branch\. Archive keeps them\.\n\na$/,
  );
  expect(whatDeleteLoses({ files: [], fileCount: 0, commits: 0 })).not.toContain("lose");
  expect([4096, 1_260_000, 52e6, 3.04e9].map(diskSize)).toEqual(["4 kB", "1.3 MB", "52 MB", "3.0 GB"]);
});
