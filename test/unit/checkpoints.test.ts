import * as fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { changesIn, git, listed, treeOf } from "../support/changes";
import { writeFiles } from "../support/sandbox.mjs";

describe("authorship", () => {
  test("leaves the user what they save during a command, in the same file too", async () => {
    const w = changesIn({ f: "1\n2\n3\n" });
    const turn = await w.turn(async () => {
      w.write({ f: "a\n2\n3\n" });
      await w.save({ f: "a\nmine\n3\n", notes: "mine\n" });
      w.write({ f: "a\nmine\nb\n" });
    });
    expect(listed(w.changes.summary(turn.turn))).toEqual(["modified f +2 -2"]);
    const [{ left }] = await w.changes.comparisons(turn);
    expect(String(await w.window.read(left))).toBe("1\nmine\n3\n");
    await w.changes.undo(turn);
    expect([w.read("f"), w.read("notes")]).toEqual(["1\nmine\n3\n", "mine\n"]);
  });

  test("asks first when two threads ran commands at once", async () => {
    const w = changesIn();
    const other = w.openThread("other");
    const turn = await w.turn(async () => {
      await other.turn({ theirs: "x\n" });
      w.write({ ours: "x\n" });
    });
    const outcome = await w.changes.undo(turn);
    expect(outcome).toMatchObject({
      status: "needsConfirmation",
      doubts: [expect.stringContaining("Another thread")],
    });
    expect(outcome.preview.map(({ path }) => path)).toContain(w.at("ours"));
    expect(w.read("ours")).toBe("x\n");
    expect(await w.changes.undo(turn, { confirmed: true })).toMatchObject({ status: "done" });
  });

  test("asks first when another window ran a turn meanwhile", async () => {
    const w = changesIn();
    const stay = { id: "x", pid: process.ppid, roots: [w.folder], from: 0 };
    writeFiles(w.storage, { "changes/presence.json": JSON.stringify({ format: 1, data: [stay] }) });
    expect(await w.changes.undo(await w.turn({ f: "x\n" }))).toMatchObject({ status: "needsConfirmation" });
  });

  test("does not take another thread's undo for a turn's work", async () => {
    const w = changesIn({ f: "1\n" });
    const other = w.openThread("other");
    const earlier = await other.turn({ f: "2\n" });
    const turn = await w.turn(() => other.changes.undo(earlier));
    expect([w.read("f"), w.changes.summary(turn.turn)]).toEqual(["1\n", undefined]);
  });

  test("asks after a branch switch, in a nested repository too, but not after a commit", async () => {
    const w = changesIn({ "nested/f": "1\n" });
    const repository = w.at("nested");
    git(repository, "init -b main", "add .", "commit -m one", "branch old");
    const gitFiles = treeOf(w.at("nested/.git"));
    const turn = await w.turn({ "nested/f": "2\n" });
    await w.changes.undo(turn);
    await w.changes.redo(turn);
    expect(treeOf(w.at("nested/.git"))).toEqual(gitFiles);

    git(repository, "commit -am two");
    expect(await w.changes.undo(turn)).toMatchObject({ status: "done" });
    await w.changes.redo(turn);
    const switched = await w.turn(() => git(repository, "checkout old"));
    expect(await w.changes.undo(switched)).toMatchObject({
      doubts: [expect.stringContaining("HEAD has moved")],
    });
  });

  test("finishes the record of a turn whose window closed, and asks before undoing it", async () => {
    const w = changesIn({ f: "1\n" });
    const turn = await w.begin();
    w.send("item/started", { item: { type: "commandExecution", id: "c", command: "work" } });
    await w.window.dispose();
    w.write({ f: "2\n" });
    const { changes } = w.openThread("thread", w.openWindow());
    expect(await changes.undo({ turn })).toMatchObject({
      doubts: [expect.stringContaining("window closed")],
    });
    await changes.undo({ turn }, { confirmed: true });
    expect(w.read("f")).toBe("1\n");
  });

  test("gives a turn what its sub-agent writes after it has ended", async () => {
    const w = changesIn();
    const turn = await w.begin();
    const fromAgent = (method, params) =>
      w.changes.observe({ method, params: { threadId: "agent", ...params } }, true);
    fromAgent("turn/started", { turn: { id: "inner" } });
    await w.end();
    fromAgent("item/started", {
      turnId: "inner",
      item: { type: "commandExecution", id: "c", command: "work" },
    });
    w.write({ f: "x\n" });
    fromAgent("turn/completed", { turn: { id: "inner", status: "completed" } });
    await w.changes.settled();
    expect(listed(w.changes.summary(turn))).toEqual(["added f +1 -0"]);
  });

  test("works out an ignored file's original from a patch that landed before its announcement", async () => {
    const w = changesIn({ ".gitignore": "*.env\n", "a.env": "x\r\n1\r\n", "b.env": "gone\n" });
    await w.begin();
    const startedAtMs = Date.now();
    w.write({ "a.env": "x\r\n2\r\n" });
    fs.rmSync(w.at("b.env"));
    const changes = [
      { path: w.at("a.env"), kind: { type: "update" }, diff: "@@ -1,2 +1,2 @@\n x\r\n-1\r\n+2\r\n" },
      { path: w.at("b.env"), kind: { type: "delete" }, diff: "gone\n" },
    ];
    w.send("item/started", { item: { type: "fileChange", id: "p", changes }, startedAtMs });
    await w.changes.undo(await w.end());
    expect([w.read("a.env"), w.read("b.env")]).toEqual(["x\r\n1\r\n", "gone\n"]);
  });
});

describe("checkpoints", () => {
  test("see an edit of the same size and time that comes just before Send", async () => {
    const w = changesIn();
    for (const digit of "12345678") {
      w.write({ f: `${digit}\n` });
      fs.utimesSync(w.at("f"), 1000, 1000);
      await w.changes.undo(await w.turn({ f: "x\n" }));
      expect(w.read("f")).toBe(`${digit}\n`);
    }
  });

  test("leave out ignored and large files, and say so when one is lost", async () => {
    const w = changesIn({
      ".gitignore": "*.log\n.env\n",
      ".env": "1\n",
      "sub/.gitignore": "!kept.log\n",
      "node_modules/x/index.js": "1\n",
      big: Buffer.alloc(11 << 20),
    });
    const turn = await w.turn(() => {
      w.write({ ".env": "22\n", "new.log": "x\n", "sub/kept.log": "x\n", big: "small\n" });
      fs.rmSync(w.at("node_modules"), { recursive: true });
    });
    const summary = w.changes.summary(turn.turn);
    expect(listed(summary)).toEqual(["added sub/kept.log +1 -0"]);
    expect(summary.gaps.toSorted()).toEqual([
      ".env is not covered, because it is ignored.",
      "big is not covered, because it is larger than 10 MB.",
      "node_modules is not covered, because it is ignored.",
    ]);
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

  test("say so on the turn when the folder is too large", async () => {
    const w = changesIn({ a: "1\n", b: "1\n", c: "1\n" }, { limits: { files: 2 } });
    const { files, gaps } = w.changes.summary((await w.turn({ a: "2\n", c: "22\n" })).turn);
    expect(files).toHaveLength(1);
    expect(gaps).toEqual([expect.stringContaining("too large"), expect.stringContaining("c is not covered")]);
  });

  test("let the turn run, and say so, when nothing can be stored", async () => {
    const w = changesIn({ f: "1\n" });
    await w.changes.ready;
    fs.writeFileSync(w.storage, "not a folder");
    const { gaps } = w.changes.summary((await w.turn({ f: "22\n" })).turn);
    expect(gaps).toEqual([expect.stringMatching(/No checkpoint|could not be copied/)]);
  });

  test("have been written in full once their window has closed", async () => {
    const w = changesIn({ f: "1\n" });
    await w.turn({ f: "2\n" });
    await w.window.dispose();
    const stored = treeOf(w.storage);
    expect(stored["changes/index.json"]).toMatch(/"prunedAt":[1-9]/);
    expect(stored["changes/presence.json"]).toContain('"to":');
    expect(Object.keys(stored).filter((name) => name.includes(".json."))).toEqual([]);
  });

  test("are pruned oldest first, and an expired turn says so", async () => {
    const w = changesIn({ f: "0" }, { limits: { historyBytes: 250_000, pruneEveryMs: 0 } });
    const turns = [];
    for (const digit of "123456") turns.push(await w.turn({ f: digit.repeat(100_000) }));
    await expect.poll(() => w.changes.summary(turns[0].turn).state, { timeout: 20_000 }).toBe("expired");
    expect(await w.changes.undo(turns[0])).toMatchObject({ status: "unavailable" });
    expect(await w.changes.undo(turns[5])).toMatchObject({ status: "done" });
    expect(w.read("f")[0]).toBe("5");
    expect(Object.values(treeOf(w.storage)).join("").length).toBeLessThan(500_000);
  });
});
