import { createHash } from "node:crypto";
import * as fs from "node:fs";
import path from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { bytesIn, changesIn } from "../../support/changes";
import { writeFiles } from "../../support/sandbox.mjs";

const DAY_MS = 24 * 60 * 60 * 1000;
const posix = process.platform !== "win32";
afterEach(() => vi.useRealTimers());

const copiesIn = ({ storage }) => bytesIn(path.join(storage, "changes", "objects"));
const logOf = ({ storage }) => path.join(storage, "changes", "history.jsonl");
const statesOf = ({ changes }, turns) => turns.map(({ turn }) => changes.summary(turn).state);
const setClock = (days) =>
  vi.useFakeTimers({
    toFake: ["Date"],
    now: vi.getRealSystemTime() + days * DAY_MS,
    shouldAdvanceTime: true,
  });

function copyOf({ storage }, text) {
  const hash = createHash("sha256").update(text).digest("hex");
  return path.join(storage, "changes", "objects", hash.slice(0, 2), hash);
}

test("a growing log never takes the store past its limit, and costs no turn its Undo", async () => {
  const w = changesIn(
    { f: "1\n", "server.log": "x".repeat(100_000) },
    { limits: { folderBytes: 1_000_000 } },
  );
  const first = await w.turn({ f: "2\n" });
  await w.begin();
  for (let line = 0; line < 40; line++) {
    fs.appendFileSync(w.at("server.log"), `${line}\n`);
    await w.command(() => {});
    expect(copiesIn(w)).toBeLessThanOrEqual(1_000_000);
  }
  await w.end();
  expect(await w.changes.undo(first)).toMatchObject({ status: "done" });
});

test("the oldest turns make room, and say that they have", async () => {
  const w = changesIn({ f: "0" }, { limits: { folderBytes: 450_000 } });
  const turns = [];
  for (const digit of "123456") {
    turns.push(await w.turn({ f: digit.repeat(100_000) }));
    expect(copiesIn(w)).toBeLessThanOrEqual(450_000);
  }
  expect((await w.reloaded()).changes.summary(turns[0].turn)).toMatchObject({
    state: "expired",
    fileCount: 1,
  });
  expect(await w.changes.undo(turns[0])).toMatchObject({ status: "unavailable" });
  expect(await w.changes.undo(turns[5])).toMatchObject({ status: "done" });
  expect(w.read("f")[0]).toBe("5");
});

test("a folder that a thread no longer works in makes room before any turn does", async () => {
  const w = changesIn({ f: "1\n" }, { limits: { folderBytes: 500_000 } });
  const second = path.join(w.root, "second");
  writeFiles(second, { large: "x".repeat(300_000) });
  const first = await w.openThread("thread", w.window, [w.folder, second]).turn({ f: "2\n" });
  const thread = w.openThread();
  await thread.turn({ g: "y".repeat(300_000) });
  expect(copiesIn(w)).toBeLessThan(500_000);
  expect(await thread.changes.undo({ from: first.turn })).toMatchObject({ restored: { length: 2 } });
});

test("the stores of folders that are never opened again are bounded too", async () => {
  const w = changesIn({}, { limits: { otherFoldersBytes: 250 } });
  const others = ["oldest", "older", "old"].map((name) => path.join(w.root, "folders", name));
  for (const [age, dir] of others.entries()) {
    writeFiles(dir, { "changes/objects/ab/copy": "x".repeat(100), "folder.json": "{}" });
    fs.utimesSync(path.join(dir, "changes"), 1000 + age, 1000 + age);
  }
  await w.turn({ f: "x\n" });
  expect(others.map((dir) => fs.readdirSync(dir).length)).toEqual([1, 2, 2]);
});

test("a turn that a huge later one has displaced is no longer offered, and the huge one is", async () => {
  const w = changesIn({ f: "1\n" }, { limits: { changes: 20 } });
  const files = Array.from({ length: 21 }, (_, n) => [`new-${n}`, `${n}\n`]);
  const turns = [await w.turn({ f: "2\n" }), await w.turn(Object.fromEntries(files))];
  expect(statesOf(w, turns)).toEqual(["expired", "applied"]);
  expect(await w.changes.undo(turns[0])).toMatchObject({ status: "unavailable" });
  expect(await w.changes.undo(turns[1])).toMatchObject({ restored: { length: 21 } });
});

test("history counts the days of use, so a clock that jumps prunes nothing", async () => {
  const w = changesIn({}, { limits: { days: 2 } });
  const turns = [await w.turn({ a: "1\n" })];
  setClock(40);
  turns.push(await w.turn({ a: "2\n" }));
  expect(statesOf(w, turns)).toEqual(["applied", "applied"]);
  setClock(41);
  turns.push(await w.turn({ a: "3\n" }));
  expect(statesOf(w, turns)).toEqual(["expired", "applied", "applied"]);
});

test.each([
  ["overwritten", (copy) => fs.writeFileSync(copy, "garbage!\n")],
  ["deleted", (copy) => fs.rmSync(copy)],
])("a copy that was %s is repaired from its intact file", async (_, damage) => {
  const w = changesIn({ f: "original\n" });
  // The first scan cannot trust the stamps of a file that has only just been written.
  await expect.poll(() => Date.now() - fs.statSync(w.at("f")).ctimeMs).toBeGreaterThan(50);
  await w.turn({ other: "x\n" });
  damage(copyOf(w, "original\n"));
  await w.changes.undo(await w.turn(() => fs.rmSync(w.at("f"))));
  expect(w.read("f")).toBe("original\n");
});

test("a turn runs, and says what it cannot cover, when nothing can be stored", async () => {
  const w = changesIn({ f: "1\n" });
  writeFiles(w.root, { "folders/own": "not a folder" });
  const { gaps } = w.changes.summary((await w.turn({ f: "22\n" })).turn);
  expect(gaps).toEqual(["f is not covered, because it could not be copied."]);
  expect(w.log.lines).toContainEqual(expect.stringContaining("cannot store"));
});

test("a line of the log that was cut short counts for nothing, and the next is whole", async () => {
  const w = changesIn({ f: "1\n" });
  await w.turn({ f: "2\n" });
  fs.appendFileSync(logOf(w), '[{"kind":"undo","cha');
  await (await w.reloaded()).turn({ f: "3\n" });
  await (await w.reloaded()).changes.undo("thread");
  expect(w.read("f")).toBe("1\n");
});

test("a log of a later format is left as it is, and so are its copies", async () => {
  const w = changesIn({ f: "1\n" }, { limits: { folderBytes: 100_000 } });
  const later = '{"format":3,"id":"x"}\n[]\n';
  const copy = copyOf(w, "x".repeat(50_000));
  writeFiles("/", { [logOf(w)]: later, [copy]: "x".repeat(50_000) });
  await w.changes.undo(await w.turn({ f: "2\n" }));
  expect([w.read("f"), fs.readFileSync(logOf(w), "utf8"), fs.existsSync(copy)]).toEqual(["1\n", later, true]);
  expect(w.log.lines).toContainEqual(expect.stringContaining("newer Codex Threads"));
});

test.runIf(posix)("all that is stored is its owner's only", async () => {
  const w = changesIn({ ".env": "SECRET=1\n" });
  await w.turn({ ".env": "SECRET=2\n" });
  const names = fs.readdirSync(w.storage, { recursive: true });
  expect(names.length).toBeGreaterThan(4);
  expect(names.filter((name) => fs.statSync(path.join(w.storage, name)).mode & 0o077)).toEqual([]);
});

test("a full store is not swept again for each file that it refuses", async () => {
  const files = Array.from({ length: 200 }, (_, n) => [`file-${n}`, String(n).padEnd(1000)]);
  const w = changesIn(Object.fromEntries(files), { limits: { folderBytes: 100_000 } });
  const sweep = vi.spyOn(w.window.shared.storage, "needed");
  await w.turn({ f: "1\n" });
  expect(sweep.mock.calls.length).toBeLessThan(50);
});
