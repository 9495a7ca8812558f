import * as fs from "node:fs";
import path from "node:path";
import { describe, expect, test, vi } from "vitest";
import { changesIn, labels, listed, treeOf } from "../../support/changes";
import { writeFiles } from "../../support/sandbox.mjs";
import { utf16be, utf16le } from "../../support/textCodec";

const posix = process.platform !== "win32";

describe("undo and redo", () => {
  test.runIf(posix)(
    "cover edits, creations, deletions, renames, modes, links, types and binaries",
    async () => {
      const w = changesIn({
        "edit.txt": "a\nb\n",
        "gone/deep/file.txt": "x\n",
        "old.txt": "moved\n",
        "run.sh": "ls\n",
        "image.bin": Buffer.from([0, 1, 2]),
        "was-file": "f\n",
        "was-folder/inner.txt": "i\n",
      });
      fs.symlinkSync("edit.txt", w.at("link"));
      fs.mkdirSync(w.at("empty"));
      const before = w.tree();
      const turn = await w.turn(() => {
        for (const name of ["gone", "empty", "link", "was-file", "was-folder"]) {
          fs.rmSync(w.at(name), { recursive: true });
        }
        w.write({ "edit.txt": "a\nB\nc\n", "new/file.txt": "n\n", "image.bin": Buffer.from([0, 9]) });
        w.write({ "was-file/inner.txt": "j\n", "was-folder": "g\n" });
        fs.renameSync(w.at("old.txt"), w.at("renamed.txt"));
        fs.chmodSync(w.at("run.sh"), 0o555);
        fs.symlinkSync("nowhere", w.at("link"));
      });
      const after = w.tree();
      expect(listed(w.changes.summary(turn.turn))).toEqual([
        "modified edit.txt +2 -1",
        "deleted gone/deep/file.txt +0 -1",
        "modified image.bin +0 -0",
        "modified link +1 -1",
        "added new/file.txt +1 -0",
        "renamed renamed.txt +0 -0",
        "modified run.sh +0 -0",
        "deleted was-file +0 -1",
        "added was-file/inner.txt +1 -0",
        "added was-folder +1 -0",
        "deleted was-folder/inner.txt +0 -1",
      ]);

      expect(await w.changes.undo(turn)).toMatchObject({ status: "done" });
      expect(w.tree()).toEqual(before);
      const reloaded = w.openThread("thread", w.openWindow()).changes;
      await reloaded.ready;
      expect(reloaded.summary(turn.turn).state).toBe("undone");
      expect(await reloaded.redo(turn)).toMatchObject({ status: "done" });
      expect(w.tree()).toEqual(after);
    },
  );

  const encodings = {
    LF: (lines) => Buffer.from(lines.join("\n") + "\n"),
    CRLF: (lines) => Buffer.from(lines.join("\r\n") + "\r\n"),
    "mixed endings": (lines) =>
      Buffer.from(lines.map((line, at) => line + (at % 2 ? "\r\n" : "\n")).join("")),
    "a BOM and no final newline": (lines) => Buffer.from("\ufeff" + lines.join("\n")),
    "UTF-16LE": (lines) => utf16le(lines.join(" 上\u0a0a\r\n")),
    "UTF-16BE": (lines) => utf16be(lines.join(" 上\u0a0a\n")),
    "Windows-1252": (lines) => Buffer.from(lines.join(" caf\xe9 \x80\n"), "latin1"),
    // 表示ソ, of which two characters end in the byte of a backslash.
    "Shift-JIS": (lines) => Buffer.from(lines.join(" \x95\x5c\x8e\xa6\x83\x5c\n"), "latin1"),
  };
  test.each(Object.entries(encodings))("merge a later edit byte for byte with %s", async (_, encode) => {
    const w = changesIn({ f: encode(["a", "b", "c"]) });
    const turn = await w.turn({ f: encode(["a", "codex", "c"]) });
    w.write({ f: encode(["a", "codex", "user"]) });
    await w.changes.undo(turn);
    expect(fs.readFileSync(w.at("f"))).toEqual(encode(["a", "b", "user"]));
    await w.changes.redo(turn);
    expect(fs.readFileSync(w.at("f"))).toEqual(encode(["a", "codex", "user"]));
  });

  test("follow the user's change of line endings, and keep appended lines apart", async () => {
    const w = changesIn({ crlf: "a\nb\n", open: "a" });
    const turn = await w.turn({ crlf: "a\nB\n", open: "A\n" });
    w.write({ crlf: "a\r\nB\r\n", open: "A\nmine\n" });
    await w.changes.undo(turn);
    expect([w.read("crlf"), w.read("open")]).toEqual(["a\r\nb\r\n", "a\nmine\n"]);
  });

  test("write nothing on an overlap, until told to leave the conflict out", async () => {
    const w = changesIn({ a: "1\n", b: "1\n" });
    const turn = await w.turn({ a: "2\n", b: "2\n", c: "new\n" });
    w.write({ a: "mine\n", c: "new\nmine\n" });
    const before = w.tree();
    const { conflicts, cleanCount } = await w.changes.undo(turn);
    expect(w.tree()).toEqual(before);
    expect([conflicts.map(({ path }) => path), cleanCount]).toEqual([[w.at("a"), w.at("c")], 1]);
    expect(String(await w.window.read(conflicts[0].right))).toBe(
      "<<<<<<< Current file\nmine\n=======\n1\n>>>>>>> Before Codex's change\n",
    );

    expect(await w.changes.undo(turn, { skipConflicts: true })).toMatchObject({ restored: [w.at("b")] });
    expect(["a", "b", "c"].map(w.read)).toEqual(["mine\n", "1\n", "new\nmine\n"]);
    expect(w.changes.summary(turn.turn).state).toBe("partlyUndone");
  });

  test("take one turn, the later ones or the thread", async () => {
    const w = changesIn({ f: "1\n2\n3\n" });
    const first = await w.turn({ f: "a\n2\n3\n" });
    const second = await w.turn(() => {});
    await w.turn({ f: "a\n2\nb\n" });
    await w.turn({ f: "a\n2\nc\n" });
    expect(listed(w.changes.summary())).toEqual(["modified f +2 -2"]);
    expect(w.changes.summary(second.turn)).toBeUndefined();
    const after = async (promise) => [(await promise).status, w.read("f")];
    expect(await after(w.changes.undo(first))).toEqual(["done", "1\n2\nc\n"]);
    expect(await after(w.changes.redo(first))).toEqual(["done", "a\n2\nc\n"]);
    expect(await after(w.changes.undo({ from: second.turn }))).toEqual(["done", "a\n2\n3\n"]);
    expect(await after(w.changes.undo("thread"))).toEqual(["done", "1\n2\n3\n"]);
    expect(await after(w.changes.redo("thread"))).toEqual(["done", "a\n2\nc\n"]);
  });

  test("wait for a running turn", async () => {
    const w = changesIn({ f: "1\n" });
    const turn = await w.turn({ f: "2\n" });
    await w.begin();
    expect(await w.changes.undo(turn)).toMatchObject({ status: "unavailable" });
    expect(w.read("f")).toBe("2\n");
  });
});

describe("a failure half-way", () => {
  test("names a read-only file, and can be finished later", async () => {
    const w = changesIn({ a: "1\n", b: "1\n" });
    const turn = await w.turn({ a: "2\n", b: "2\n" });
    fs.chmodSync(w.at("a"), 0o444);
    expect(await w.changes.undo(turn)).toEqual({
      status: "partial",
      restored: [w.at("b")],
      failed: [{ path: w.at("a"), reason: "it is read-only" }],
    });
    expect(w.read("a")).toBe("2\n");
    fs.chmodSync(w.at("a"), 0o644);
    expect(await w.changes.undo(turn)).toEqual({ status: "done", restored: [w.at("a")] });
    expect(w.read("a")).toBe("1\n");
  });

  test("leaves a file whole when the disk fills up while it is written", async () => {
    const w = changesIn({ a: "Too much\n", b: "1\n" });
    const turn = await w.turn({ a: "2\n", b: "2\n" });
    const handle = await fs.promises.open(w.at("a"));
    await handle.close();
    const { writeFile } = handle;
    const full = vi.spyOn(Object.getPrototypeOf(handle), "writeFile").mockImplementation(function (bytes) {
      if (bytes.length > 2) throw Object.assign(new Error("no space"), { code: "ENOSPC" });
      return writeFile.call(this, bytes);
    });
    const outcome = await w.changes.undo(turn).finally(() => full.mockRestore());
    expect(outcome).toMatchObject({
      restored: [w.at("b")],
      failed: [{ path: w.at("a"), reason: "the disk is full" }],
    });
    expect([w.read("a"), fs.readdirSync(w.folder)]).toEqual(["2\n", ["a", "b"]]);
  });

  test("keeps the copy of a file whose original cannot be restored", async () => {
    const w = changesIn({ old: "only copy\n" });
    await w.begin();
    await w.command(() => fs.copyFileSync(w.at("old"), w.at("new")));
    await w.command(() => fs.rmSync(w.at("old")));
    const turn = await w.end();
    w.write({ old: "another file\n" });
    const { failed } = await w.changes.undo(turn, { skipConflicts: true });
    expect(failed.at(-1)).toEqual({ path: w.at("new"), reason: expect.stringContaining("the only copy") });
    expect(w.read("new")).toBe("only copy\n");
  });

  test.runIf(posix)("never writes through a link", async () => {
    const w = changesIn({ "dir/edited": "1\n", "dir/deleted": "1\n", file: "1\n", hard: "1\n" });
    const outside = path.join(w.root, "outside");
    writeFiles(outside, { edited: "2\n", file: "2\n", hard: "2\n" });
    const turn = await w.turn(() => {
      w.write({ "dir/edited": "2\n", file: "2\n", hard: "2\n" });
      fs.rmSync(w.at("dir/deleted"));
    });
    for (const name of ["dir", "file", "hard"]) fs.rmSync(w.at(name), { recursive: true });
    fs.symlinkSync(outside, w.at("dir"));
    fs.symlinkSync(path.join(outside, "file"), w.at("file"));
    fs.linkSync(path.join(outside, "hard"), w.at("hard"));
    const before = treeOf(outside);
    const outcome = await w.changes.undo(turn, { skipConflicts: true });
    expect(outcome).toMatchObject({ status: "partial", restored: [w.at("hard")], failed: { length: 3 } });
    expect(treeOf(outside)).toEqual(before);
  });
});

test("on request a conflict is written with both versions, which Redo takes out again", async () => {
  const w = changesIn({ f: "1\n2\n3\n" });
  const turn = await w.turn({ f: "a\n2\nc\n", added: "x\n" });
  w.write({ f: "mine\n2\nc\n", added: "mine\n" });
  expect(await w.changes.undo(turn, { withMarkers: true, skipConflicts: true })).toMatchObject({
    restored: [w.at("f")],
    failed: [{ path: w.at("added") }],
  });
  expect([w.read("f"), w.read("added")]).toEqual([
    "<<<<<<< Current file\nmine\n=======\n1\n>>>>>>> Before Codex's change\n2\n3\n",
    "mine\n",
  ]);
  await w.changes.redo(turn);
  expect(w.read("f")).toBe("mine\n2\nc\n");
});

test("any file can be left out, and the list, the counts and the diff then show what is there now", async () => {
  const w = changesIn({ a: "1\n", b: "1\n" });
  const turn = await w.turn({ a: "2\n", b: "2\n3\n", "new/c": "c\n" });
  const { choices } = await w.changes.undo(turn, { ask: true });
  expect(choices).toMatchObject(["a", "b", "new/c"].map((name) => ({ path: w.at(name), by: ["$ work"] })));

  await w.changes.undo(turn, { chosen: [choices[0], choices[2]] });
  expect(Object.keys(w.tree()).map(w.read)).toEqual(["1\n", "2\n3\n"]);
  for (const summary of [w.changes.summary(turn.turn), w.changes.summary()]) {
    expect(summary).toMatchObject({
      state: "partlyUndone",
      fileCount: 1,
      undoneCount: 2,
      added: 2,
      removed: 1,
    });
    expect(labels(summary.files)).toEqual(["b"]);
  }
  expect(await w.changes.comparisons(turn)).toMatchObject([{ path: w.at("b") }]);
});

test("success is not reported when no file had to change", async () => {
  const w = changesIn({ f: "1\n" });
  const turn = await w.turn({ f: "2\n" });
  expect(await w.changes.redo(turn)).toEqual({ status: "nothing" });
  w.write({ f: "1\n" });
  expect(await w.changes.undo(turn)).toEqual({ status: "nothing" });
  expect(w.changes.summary(turn.turn).state).toBe("undone");
});

test.each([
  ["re-spaced", "let a = 1;\nlet b = 3;\n", "let a = 1;\nlet b=2\n"],
  ["wrapped", "let a=1\nlet b =\n  3;\n", "let a=1\nlet b=2\n"],
])("a line that a formatter has %s can be undone with its formatting", async (_, formatted, undone) => {
  const w = changesIn({ f: "let a=1\nlet b=2\n" });
  const turn = await w.turn({ f: "let a=1\nlet b=3\n", added: "x=1\n" });
  w.write({ f: formatted, added: "x = 1;\n" });
  const { conflicts } = await w.changes.undo(turn);
  expect(conflicts.map(({ remedy }) => remedy)).toEqual(["withFormatting", "withFormatting"]);
  expect(await w.changes.undo(turn, { withFormatting: true })).toMatchObject({ status: "done" });
  expect(Object.keys(w.tree()).map(w.read)).toEqual([undone]);
  await w.changes.redo(turn);
  expect([w.read("f"), w.read("added")]).toEqual([formatted, "x = 1;\n"]);
});

test("an edit that came with the formatting is still a conflict", async () => {
  const w = changesIn({ f: "let b=2\n" });
  const turn = await w.turn({ f: "let b=3\n" });
  w.write({ f: "let b = 4;\n" });
  expect(await w.changes.undo(turn, { withFormatting: true })).toMatchObject({
    conflicts: [{ remedy: "withMarkers" }],
  });
});
