import * as fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { changesIn, git, labels, listed } from "../../support/changes";
import { writeFiles } from "../../support/sandbox.mjs";

describe("snapshots", () => {
  test("see an edit of the same size and time that comes just before Send", async () => {
    const w = changesIn();
    for (const digit of "12345678") {
      w.write({ f: `${digit}\n` });
      fs.utimesSync(w.at("f"), 1000, 1000);
      await w.changes.undo(await w.turn({ f: "x\n" }));
      expect(w.read("f")).toBe(`${digit}\n`);
    }
  });

  test("cover small ignored files and all tracked ones, and say so when another is lost", async () => {
    const w = changesIn({
      ".gitignore": "*.log\n.env*\nbuild/\n",
      ".env": "1\n",
      ".env.local": "1\n",
      "build/tracked.js": "1\n",
      "build/out.js": "1\n",
      "sub/.gitignore": "!kept.log\n",
      "node_modules/x/index.js": "1\n",
      "huge.log": Buffer.alloc(2 << 20),
      "tracked.bin": Buffer.alloc(11 << 20),
      big: Buffer.alloc(11 << 20),
    });
    git(w.folder, "init", "add -f build/tracked.js tracked.bin");
    const turn = await w.turn(() => {
      w.write({
        ".env": "22\n",
        "new.log": "x\n",
        "sub/kept.log": "x\n",
        big: "small\n",
        "build/out.js": "22\n",
      });
      for (const name of ["node_modules", ".env.local", "build/tracked.js", "huge.log", "tracked.bin"]) {
        fs.rmSync(w.at(name), { recursive: true });
      }
    });
    const { files, gaps } = w.changes.summary(turn.turn);
    expect(labels(files)).toEqual([".env", ".env.local", "build/tracked.js", "sub/kept.log", "tracked.bin"]);
    expect(gaps.toSorted()).toEqual([
      "big is not covered, because it is larger than 10 MB.",
      "huge.log is not covered, because it is ignored.",
      "node_modules is not covered, because it is ignored.",
    ]);
    await w.changes.undo(turn);
    expect([".env", ".env.local", "build/tracked.js"].map(w.read)).toEqual(["1\n", "1\n", "1\n"]);
    expect(fs.statSync(w.at("tracked.bin")).size).toBe(11 << 20);
  });

  test("do not warn of ignored files that come and go within a turn", async () => {
    const w = changesIn({ ".gitignore": "*.lock\n" });
    await w.begin();
    await w.command(() => w.write({ "a.lock": "" }));
    await w.command(() => fs.rmSync(w.at("a.lock")));
    expect(w.changes.summary((await w.end()).turn)).toBeUndefined();
  });

  test("do not take a change of the ignore rules for a creation or a deletion", async () => {
    const w = changesIn({ ".gitignore": "secret/\n", "secret/key": "k\n", "src/a": "1\n" });
    const before = w.tree();
    await w.changes.undo(await w.turn({ ".gitignore": "src/\n", "src/a": "2\n" }));
    expect(w.tree()).toEqual(before);
  });

  test.for([
    [
      "leave out the folders that a repository around the folder ignores",
      "target/\n*.log\n",
      ["a.log", "src/a"],
    ],
    ["cover a folder that such a repository ignores", "*\n", ["a.log", "src/a", "target/a"]],
    ["cover the files of one that admits only folders", "*\n!*/\n", ["a.log", "src/a", "target/a"]],
  ])("%s", async ([, rules, covered]) => {
    const w = changesIn();
    writeFiles(w.root, { ".git/HEAD": "ref: refs/heads/main\n", ".gitignore": rules });
    const { turn } = await w.turn({ "a.log": "1\n", "src/a": "1\n", "target/a": "1\n" });
    expect(w.changes.summary(turn).files.map(({ label }) => label)).toEqual(covered);
  });

  test("cover every folder of the thread", async () => {
    const w = changesIn();
    const second = path.join(w.root, "second");
    writeFiles(second, { f: "1\n" });
    const thread = w.openThread("both", w.window, [w.folder, second]);
    const turn = await thread.turn(() => writeFiles(second, { f: "2\n" }));
    expect(listed(thread.changes.summary(turn.turn))).toEqual(["modified second/f +1 -1"]);
    await thread.changes.undo(turn);
    expect(fs.readFileSync(path.join(second, "f"), "utf8")).toBe("1\n");
  });

  test("cover source though assets that sort before it do not fit", async () => {
    const assets = [1, 2, 3].map((n) => [`assets/${n}.bin`, Buffer.alloc(400_000, n)]);
    const w = changesIn(
      { ...Object.fromEntries(assets), "src/a": "1\n" },
      { limits: { snapshotBytes: 1_000_000 } },
    );
    const turn = await w.turn(() => {
      w.write({ "src/a": "2\n", "src/b": "new\n" });
      fs.rmSync(w.at("assets"), { recursive: true });
    });
    const { files, gaps } = w.changes.summary(turn.turn);
    expect(labels(files)).toEqual([expect.stringContaining("assets/"), "src/a", "src/b"]);
    expect(gaps).toEqual([1, 2].map(() => expect.stringContaining("too large to copy in full")));
  });

  test("say so on the turn when the folder has too many files", async () => {
    const w = changesIn({ "a/f": "1\n", "b/f": "1\n" }, { limits: { entries: 2 } });
    const { files, gaps } = w.changes.summary((await w.turn({ "a/f": "2\n", "b/f": "2\n" })).turn);
    expect([files.length, gaps]).toEqual([1, [expect.stringContaining("too large to cover in full")]]);
  });

  test("take no notice of the empty folders that the sandbox puts in the root", async () => {
    const w = changesIn();
    await w.begin();
    const end = await w.startCommand();
    fs.mkdirSync(w.at(".codex"));
    await w.end();
    const later = await w.turn(() => {
      fs.rmdirSync(w.at(".codex"));
      w.write({ f: "x\n" });
    });
    await end();
    await w.changes.undo(later);
    expect(w.tree()).toEqual({});
  });
});

test("an ignored file that one command deletes and the next makes again comes back", async () => {
  const w = changesIn({ ".gitignore": ".env\n", ".env": "SECRET=mine\n" });
  await w.begin();
  await w.command(() => fs.rmSync(w.at(".env")));
  await w.command(() => w.write({ ".env": "SECRET=example\n" }));
  const scope = await w.end();
  expect([await w.changes.undo(scope), w.read(".env")]).toMatchObject([{ status: "done" }, "SECRET=mine\n"]);
});

test("what the user saves in a new ignored file is not overwritten without a record", async () => {
  const w = changesIn({ ".gitignore": ".env\n" });
  await w.begin();
  await w.command(() => w.write({ ".env": "KEY=\n" }));
  await w.save({ ".env": "KEY=mine\n" });
  await w.command(() => w.write({ ".env": "KEY=\n" }));
  await w.changes.undo(await w.end());
  expect(w.read(".env")).toBe("KEY=mine\n");
});
