import { chmodSync, readdirSync, renameSync, rmSync, symlinkSync } from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { changesIn, filesIn, git, initRepository } from "../../support/changes";
import { five, lines, repository } from "../../support/commits";
import { cases } from "../../support/fuzz";
import { undoHunk } from "../../support/marks";

test("the user's edits before, between and after turns stay out of the commit, and what was staged stays staged", async () => {
  const w = repository({ f: lines(1, 2, 3, 4, 5, 6, 7), other: "o\n" });
  w.write({ f: lines("staged", 2, 3, 4, 5, 6, 7), other: "staged\n" });
  git(w.folder, "add .");
  w.write({ f: lines("staged", "before", 3, 4, 5, 6, 7), untracked: "u\n" });
  await w.turn({ f: lines("staged", "before", "codex", 4, 5, 6, 7), new: "n\n" });
  w.write({ f: lines("staged", "before", "codex", "between", 5, 6, 7) });
  await w.turn({ f: lines("staged", "before", "codex", "between", "again", 6, 7) });
  w.write({ f: lines("staged", "before", "codex", "between", "again", 6, "after"), new: "n\nmine\n" });
  const onDisk = [w.read("f"), w.read("new")];

  await w.commit();
  expect(w.head()).toEqual({ f: lines(1, 2, "codex", 4, "again", 6, 7), new: "n\n", other: "o\n" });
  expect(w.index()).toEqual({
    f: lines("staged", 2, "codex", 4, "again", 6, 7),
    new: "n\n",
    other: "staged\n",
  });
  expect([w.read("f"), w.read("new")]).toEqual(onDisk);
  expect(w.git("log", "-1", "--format=%an %s")).toBe("Tester Message");
  expect([w.changes.review.list, w.marks.files]).toEqual([undefined, []]);
  expect(readdirSync(path.join(w.storage, "changes", "scratch"))).toEqual([]);
});

test("a moved file counts once in a commit's preview", async () => {
  const w = repository({ f: five, g: "g\n" });
  await w.turn(() => {
    renameSync(w.at("f"), w.at("moved"));
    w.write({ g: "G\n" });
  });
  expect((await w.preview()).files).toEqual(["g", "f → moved"]);
});

test("whoever edits which lines, a commit has the thread's and the index has the staged ones too", async () => {
  const authors = fc.array(fc.constantFrom("nobody", "staged", "before", "codex", "other", "after"), {
    minLength: 7,
    maxLength: 7,
  });
  await fc.assert(
    fc.asyncProperty(
      authors,
      fc.array(fc.nat(2), { minLength: 7, maxLength: 7 }),
      async (byLine, lengths) => {
        fc.pre(byLine.includes("codex"));
        const text = (...who) =>
          byLine
            .map(
              (by, at) =>
                (who.includes(by) ? `${by} ${at}\n`.repeat(lengths[at]) : `old ${at}\n`) + `gap ${at}\n`,
            )
            .join("");
        const w = repository({ f: text() });
        w.write({ f: text("staged") });
        git(w.folder, "add f");
        w.write({ f: text("staged", "before") });
        await w.turn({ f: text("staged", "before", "codex") });
        await w.openThread("other").turn({ f: text("staged", "before", "codex", "other") });
        w.write({ f: text("staged", "before", "codex", "other", "after") });
        await w.commit();
        expect([w.head().f, w.index().f]).toEqual([text("codex"), text("codex", "staged")]);
        expect(w.marks.files).toHaveLength(Number(byLine.includes("other")));
        await w.remove();
      },
    ),
    cases(8),
  );
});

test("what was undone, at its mark or by hand, is not committed", async () => {
  const w = repository({ f: five, restored: "r\n" });
  await w.turn({ f: lines("one", 2, "three", 4, "five"), restored: "codex\n", removed: "x\n" });
  await w.marks.keep(w.marks.files.slice(1));
  await undoHunk(w, 0);
  w.write({ f: lines(1, 2, "three", 4, 5) });
  git(w.folder, "restore restored");
  rmSync(w.at("removed"));
  await w.commit();
  expect(w.head()).toEqual({ f: lines(1, 2, "three", 4, 5), restored: "r\n" });
  expect(w.git("status", "--porcelain")).toBe("");
});

test("moves, deletions, modes, links, binary files and odd names are committed as Git would add them", async () => {
  const odd = ":(top) *é\n.txt";
  const w = repository({
    "dir/a": five,
    "dir/b": "b\n",
    gone: "g\n",
    run: "r\n",
    from: five,
    over: "o\n",
    winner: "w\n",
    shape: "s\n",
  });
  await w.turn(() => {
    w.move("dir", "moved");
    w.move("from", "deep/to");
    w.move("winner", "over");
    for (const name of ["gone", "shape"]) rmSync(w.at(name));
    chmodSync(w.at("run"), 0o755);
    symlinkSync("run", w.at("link"));
    w.write({ bin: Buffer.from([0, 255, 1]), [odd]: "odd\n", "shape/inner": "i\n" });
  });
  await w.turn({ "moved/a": lines(1, 2, 3, 4, "five"), "moved/c": "c\n", from: "another\n" });
  expect((await w.preview()).mixed).toEqual([]);
  await w.commit();
  expect(w.git("status", "--porcelain")).toBe("");
  expect(w.git("ls-tree", "HEAD", "run", "link")).toMatch(/^120000.*\n100755/);
  expect(w.changes.review.list).toBeUndefined();
});

test("a moved file takes none of the user's edits along", async () => {
  const w = repository();
  w.write({ f: lines("mine", 2, 3, 4, 5) });
  await w.turn(() => w.move("f", "g"));
  await w.commit();
  expect([w.head(), w.git("status", "--porcelain")]).toEqual([{ g: five }, " M g"]);
});

test.for([
  ["autocrlf", (w) => git(w.folder, "config core.autocrlf true"), "1\r\n2\r\n3\r\n", "1\n2\nthree\n"],
  ["CRLF in the repository", () => undefined, "1\r\n2\r\n3\r\n", "1\r\n2\r\nthree\r\n"],
  ["a BOM and Latin-1", () => undefined, "\xef\xbb\xbf1\n2\xe9\n3", "\xef\xbb\xbf1\n2\xe9\nthree"],
  [
    "a filter",
    (w) => {
      w.git("config", "filter.up.clean", "tr a-z A-Z");
      w.git("config", "filter.up.smudge", "tr A-Z a-z");
      w.write({ ".gitattributes": "f filter=up\n" });
    },
    "1\nb\n3\n",
    "1\nB\nTHREE\n",
  ],
])("with %s, the commit has the bytes that git add would give", async ([, setUp, text, expected]) => {
  const bytes = (value) => ({ f: Buffer.from(value, "latin1") });
  const w = repository(bytes(text), null);
  setUp(w);
  git(w.folder, "add .", "commit -m one");
  w.write(bytes(text.replace("1", "mine")));
  await w.turn(bytes(text.replace("1", "mine").replace("3", "three")));
  await w.commit();
  expect(w.head().f).toBe(expected);
});

test("a filter that fails stops the commit, and lets nothing through unfiltered", async () => {
  const w = repository({ ".gitattributes": "*.key filter=hide\n" });
  w.git("config", "filter.hide.clean", "./missing");
  await w.turn({ "a.key": "secret\n" });
  await expect(w.preview()).rejects.toThrow(/missing|hide/);
});

test("the first commit of a repository, from a folder below its top, without what Git ignores", async () => {
  const w = changesIn(
    { ".gitignore": "*.log\n", "old.log": "1\n" },
    { prepare: ({ folder }) => initRepository(path.dirname(folder), null) },
  );
  await w.turn({ a: "a\n", "old.log": "2\n" });
  const [top] = await w.changes.commits.repositories();
  const preview = await w.changes.commits.preview(top, new Map());
  expect(preview).toMatchObject({ top: w.root, names: ["workspace/a"], ignored: ["workspace/old.log"] });
  await w.changes.commits.commit(preview, new Map(), "First", new AbortController().signal);
  await w.changes.settled();
  expect([filesIn(top), w.changes.review.list]).toEqual([{ "workspace/a": "a\n" }, undefined]);
});

test("a move that the user has staged is not made again", async () => {
  const w = repository();
  await w.turn(() => w.move("f", "g"));
  await w.turn({ f: "another\n" });
  git(w.folder, "add .");
  await w.commit();
  expect([w.head(), w.git("status", "--porcelain")]).toEqual([{ f: "another\n", g: five }, ""]);
});

test("a folder that became a link is committed, and an ignored file beside it is not", async () => {
  const w = repository({ "d/a": "a\n", "e/a": "a\n", ".gitignore": ".env\n", ".env": "1\n" });
  await w.turn(() => {
    rmSync(w.at("d"), { recursive: true });
    symlinkSync("e", w.at("d"));
    w.write({ ".env": "2\n" });
  });
  await w.commit();
  expect([Object.keys(w.head()), w.git("status", "--porcelain")]).toEqual([[".gitignore", "d", "e/a"], ""]);
});

test("a file that Git is told to skip is still skipped afterwards", async () => {
  const w = repository();
  git(w.folder, "update-index --skip-worktree f");
  w.write({ f: lines("local", 2, 3, 4, 5) });
  await w.turn({ f: lines("local", 2, 3, 4, "five") });
  await w.commit();
  expect([w.head().f, w.git("ls-files", "-v")]).toEqual([lines(1, 2, 3, 4, "five"), "S f"]);
});
