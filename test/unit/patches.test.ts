import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { patchedFiles } from "../../src/changes";
import { changedLines, proposedSides } from "../../src/threads/approvals/proposal";
import { fileDiffs } from "../../src/threads/transcript/fileDiffs";
import { hunksIn } from "../../webview/transcript/diffLines";
import { cases, expectToCope, mutated } from "../support/fuzz";
import { pinnedCodex, scratchDir, writeFiles } from "../support/sandbox.mjs";
import { textCodec } from "../support/textCodec";

const dir = scratchDir();
afterAll(() => rmSync(dir, { recursive: true }));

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

test("a change next to a file's BOM is shown in the whole file", async () => {
  writeFiles(dir, { bom: "\ufeffa\nb\nc\n" });
  const change = { ...update("@@ -1,2 +1,2 @@\n-\ufeffa\n+A\n b\n"), path: path.join(dir, "bom") };
  expect(await proposedSides(change, textCodec())).toEqual({ before: "a\nb\nc\n", after: "A\nb\nc\n" });
});

const diffPieces = [
  "a",
  "b",
  "",
  "+c",
  "-- d",
  "++ e",
  "@@ -1 +1 @@",
  "\\ f",
  "Moved to: g",
  "\u2028",
  "é😀",
];

test("Git's diff of two files gives back their texts, its counts and the number of each line", async () => {
  const line = fc.tuple(fc.constantFrom(...diffPieces), fc.constantFrom("\n", "\n", "\r\n"));
  const file = fc.tuple(fc.constantFrom("", "", "\ufeff"), fc.array(line), fc.constantFrom("", "end"));
  const text = file.map((parts) => parts.flat(2).join(""));
  const property = fc.asyncProperty(text, text, fc.boolean(), async (before, after, moves) => {
    fc.pre(before !== after);
    writeFiles(dir, { before, after });
    const args = [
      "-c",
      "core.autocrlf=false",
      "diff",
      "--no-index",
      "--no-color",
      "--numstat",
      "-U1",
      "before",
      "after",
    ];
    const { stdout } = spawnSync("git", args, { cwd: dir, encoding: "utf8" });
    const change = {
      path: path.join(dir, "before"),
      kind: { type: "update", move_path: moves ? "/moved" : null },
      diff: stdout.slice(stdout.indexOf("@@")) + (moves ? "\n\nMoved to: /moved" : ""),
    };

    const shown = (each) => each.replace(/^\ufeff/, "");
    expect(await proposedSides(change, textCodec())).toEqual({ before: shown(before), after: shown(after) });
    const [{ added, removed, diff }] = fileDiffs([change], dir);
    expect([added, removed]).toEqual(stdout.split("\t", 2).map(Number));
    const hunks = hunksIn(diff);
    for (const { sign, text, number, unterminated } of hunks.flat()) {
      const lines = (sign === "-" ? before : after).split(/\r?\n/);
      expect([text, !!unterminated]).toEqual([lines[number - 1], sign !== " " && number === lines.length]);
    }
    expect(changedLines(change)).toHaveLength(hunks.length);
    changedLines(change).forEach(([first, last], at) => {
      for (const { sign, number } of hunks[at]) {
        if (sign === "-") expect(first < number && number <= last + 1).toBe(true);
      }
    });
  });
  await fc.assert(property, cases(60));
});

test("a damaged diff is still shown, and points at lines that can exist", async () => {
  writeFiles(dir, { numbers: "1\n2\n3\n4\n5\n" });
  const valid = fc.constant(
    "@@ -1,2 +1,2 @@\n-1\n+one\n 2\n@@ -5 +5 @@\n-5\n+five\n\\ No newline at end of file\n",
  );
  const property = fc.asyncProperty(mutated(valid, [...diffPieces, ..."\n\r -+@,09"]), async (diff) => {
    const change = { ...update(diff), path: path.join(dir, "numbers") };

    expect(await proposedSides(change, textCodec())).toEqual({
      before: expect.any(String),
      after: expect.any(String),
    });
    for (const [first, last] of changedLines(change)) expect(0 <= first && first <= last).toBe(true);
  });
  await fc.assert(property, cases(500));
});

const patchOf = (...lines) => ["*** Begin Patch", ...lines, "*** End Patch"].join("\n");

test.each([
  [["*** Update File: a", " *** Delete File: b", " *** Move to: c", "+d"], ["a"]],
  [["*** Add File: a", "+b\r*** Delete File: c\u2028*** Delete File: d"], ["a"]],
  [
    ["  *** Delete File:  a \r", "\t*** Update File: b", "*** Move to: c"],
    [" a", "b", "c"],
  ],
])("the patch %j names %j", (lines, names) => {
  expect(patchedFiles(patchOf(...lines), dir)).toEqual(names.map((name) => path.join(dir, name)));
});

// Windows does not allow all of these names.
test.skipIf(process.platform === "win32")(
  "a patch names just the files that Codex changes when it applies it",
  () => {
    const lookalikes = ["*** Delete File: bystander", "*** Move to: elsewhere", "*** Add File: other"];
    const original = `${lookalikes.join("\n")}\nold\n`;
    const blank = fc.constantFrom("", "", " ", "\t", "\r", "\u00a0", "\u0085");
    const step = fc.record({
      kind: fc.constantFrom("Add", "Delete", "Update", "Move"),
      start: fc.constantFrom("", " ", "é 😀", "sub/", "\u2028", "*** Move to: "),
      indent: blank,
      end: blank,
      context: fc.nat(3).map((count) => lookalikes.slice(count).map((line) => ` ${line}`)),
      added: fc
        .tuple(fc.constantFrom("+", "+\r", "+\u2028"), fc.constantFrom(...lookalikes))
        .map((parts) => parts.join("")),
    });
    const cwd = path.join(dir, "patched");
    const filesNow = () =>
      readdirSync(cwd, { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map(({ parentPath, name }) => path.join(parentPath, name));
    const property = fc.property(fc.array(step, { minLength: 1, maxLength: 4 }), (steps) => {
      rmSync(cwd, { recursive: true, force: true });
      writeFiles(cwd, { bystander: original });
      const lines = steps.flatMap(({ kind, start, indent, end, context, added }, at) => {
        const name = `${start}file${at}`;
        const followsUpdate = ["Update", "Move"].includes(steps[at - 1]?.kind);
        const heading = (verb) => `${followsUpdate ? "" : indent}*** ${verb} File: ${name}${end}`;
        if (kind === "Add") return [heading(kind), added];
        writeFiles(cwd, { [name]: original });
        if (kind === "Delete") return heading(kind);
        const move = kind === "Move" ? [`*** Move to: ${name}.moved${end}`] : [];
        return [heading("Update"), ...move, ...context, "-old", added];
      });
      const before = filesNow();
      const patch = patchOf(...lines);

      const env = { CODEX_HOME: path.join(dir, "home") };
      mkdirSync(env.CODEX_HOME, { recursive: true });
      const { status, stderr } = spawnSync(pinnedCodex(), ["--codex-run-as-apply-patch", patch], {
        cwd,
        env,
      });

      expect(status, String(stderr)).toBe(0);
      const after = filesNow();
      const changed = [
        ...before.filter((file) => !after.includes(file)),
        ...after.filter((file) => readFileSync(file, "utf8") !== original),
      ];
      expect(patchedFiles(patch, cwd).sort()).toEqual(changed.sort());
    });
    fc.assert(property, cases(30));
  },
);

test("no patch or diff stalls its reading", () => {
  const read = (text) => [patchedFiles(text, dir), hunksIn(text), changedLines(update(text))];
  expectToCope(read, [...diffPieces, ..."\n\r -+@,1/", "*** Update File: ", "*** Move to: ", "@@ -1"]);
});
