import { setTimeout as sleep } from "node:timers/promises";
import { createPatch } from "diff";
import { describe, expect, test } from "vitest";
import { changesIn } from "../support/changes";

// Codex does not wait for us between announcing a patch and writing it, so we can look at any moment.

const lines = (...edited) =>
  Array.from({ length: 1000 }, (_, line) => `${edited.includes(line) ? "new" : "old"} ${line}\n`).join("");
/** Longer than a file's time may lag. */
const aWhile = () => sleep(60);

describe.each(["tracked.txt", "ignored.env"])("a patch to %s is undone exactly", (name) => {
  async function begin() {
    const w = changesIn({ ".gitignore": "*.env\n", [name]: lines() });
    await aWhile();
    await w.begin();
    let patches = 0;
    return {
      ...w,
      put: (text) => w.write({ [name]: text }),
      lookLater: () => aWhile().then(() => w.changes.comparisons("thread")),
      /** Returns what completes it. */
      announce(from, to, startedAtMs = Date.now()) {
        const diff = createPatch(name, from, to, "", "", { context: 1 }).replace(/^[^@]*/, "");
        const changes = [{ path: w.at(name), kind: { type: "update" }, diff }];
        const item = { type: "fileChange", id: `patch ${patches++}`, changes };
        w.send("item/started", { item, startedAtMs });
        return () => w.send("item/completed", { item: { ...item, status: "completed" } });
      },
      async expectUndoTo(text) {
        const turn = await w.end();
        expect(w.changes.summary(turn.turn).gaps).toEqual([]);
        expect(await w.changes.undo(turn)).toMatchObject({ status: "done" });
        expect(w.read(name)).toBe(text);
      },
    };
  }

  test.each([
    ["emptied, with its old time", 0],
    ["filled in part", 4096],
  ])("when the file is found %s", async (_, size) => {
    const w = await begin();
    const before = Date.now();
    w.put(lines(1).slice(0, size));
    await aWhile();
    const complete = w.announce(lines(), lines(1), size ? before : Date.now());
    await sleep(5);
    w.put(lines(1));
    complete();
    await w.expectUndoTo(lines());
  });

  test("when the next patch has landed too, and the user's edit before both stays", async () => {
    const w = await begin();
    w.put(lines(500));
    await aWhile();
    const startedAtMs = Date.now();
    w.put(lines(500, 1, 9));
    w.announce(lines(500), lines(500, 1), startedAtMs)();
    w.announce(lines(500, 1), lines(500, 1, 9), startedAtMs + 1)();
    await w.expectUndoTo(lines(500));
  });

  test("when each of two patches is seen before it is announced", async () => {
    const w = await begin();
    for (const [from, to] of [
      [lines(), lines(1)],
      [lines(1), lines(1).replace("new", "newer")],
    ]) {
      const startedAtMs = Date.now();
      w.put(to);
      await w.lookLater();
      w.announce(from, to, startedAtMs)();
      await w.lookLater();
    }
    await w.expectUndoTo(lines());
  });

  test("when the next patch is seen to have emptied the file before it is announced", async () => {
    const w = await begin();
    const complete = w.announce(lines(), lines(1));
    w.put("");
    await aWhile();
    const startedAtMs = Date.now();
    complete();
    await w.lookLater();
    w.put(lines(1, 9));
    w.announce(lines(1), lines(1, 9), startedAtMs)();
    await w.expectUndoTo(lines());
  });
});
