import { expect, test } from "vitest";
import { git } from "../../support/changes";
import { lines, repository } from "../../support/commits";

const mixedCases = {
  "edited since": async (w) => {
    await w.turn({ f: lines(1, "codex", 3), g: "g\n" });
    w.write({ f: lines(1, "codex, and mine", 3) });
  },
  "had uncommitted edits": async (w) => {
    w.write({ f: lines(1, "mine", 3) });
    await w.turn({ f: lines(1, "mine, and codex", 3), g: "g\n" });
  },
  "are staged": async (w) => {
    w.write({ f: lines(1, "staged", 3) });
    git(w.folder, "add f");
    w.write({ f: lines(1, 2, 3) });
    await w.turn({ f: lines(1, "codex", 3), g: "g\n" });
  },
  "not in Git": async (w) => {
    git(w.folder, "rm --cached f", "commit -m untrack");
    await w.turn({ f: lines(1, "codex", 3), g: "g\n" });
  },
};

test.for(Object.entries(mixedCases))(
  "a file that cannot be parted needs a choice: %s",
  async ([reason, act]) => {
    for (const way of ["leaveOut", "whole"]) {
      const w = repository({ f: lines(1, 2, 3) });
      await act(w);
      const [head, index] = [w.head(), w.index()];
      expect(await w.commit()).toMatchObject({
        outdated: { mixed: [{ reason: expect.stringContaining(reason) }] },
      });
      expect(w.head()).toEqual(head);

      await w.commit({ f: way });
      const taken = { g: "g\n", ...(way === "whole" && { f: w.read("f") }) };
      expect([w.head(), w.index()]).toEqual([
        { ...head, ...taken },
        { ...index, ...taken },
      ]);
      expect(w.changes.review.list?.files.map(({ label }) => label)).toEqual(
        way === "whole" ? undefined : ["f"],
      );
    }
  },
);

test("lines that were edited since can be committed as Codex wrote them", async () => {
  const w = repository({ f: lines(1, 2, 3) });
  await mixedCases["edited since"](w);
  await w.commit({ f: "asWritten" });
  expect([w.head().f, w.read("f")]).toEqual([lines(1, "codex", 3), lines(1, "codex, and mine", 3)]);
});

test("having staged an earlier turn's lines is no conflict", async () => {
  const w = repository();
  await w.turn({ f: lines(1, "first", 3, 4, 5) });
  git(w.folder, "add f");
  await w.turn({ f: lines(1, "second", 3, 4, 5) });
  await w.commit();
  expect([w.head().f, w.git("status", "--porcelain")]).toEqual([lines(1, "second", 3, 4, 5), ""]);
});
