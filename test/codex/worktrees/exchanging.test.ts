import { existsSync } from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { git } from "../../support/changes";
import { cases } from "../../support/fuzz";
import { writeFiles } from "../../support/sandbox.mjs";
import { filesOf, startRepository, textIn } from "../../support/worktrees";

const [FILES, LINES] = [["a", "b", "d/c"], 6];
const original = Array.from({ length: LINES }, (_, at) => `line ${at}\n`).join("");

const edit = fc.record({
  by: fc.constantFrom("user", "thread"),
  file: fc.constantFrom(...FILES, "new"),
  at: fc.nat(LINES / 2 - 1),
});
const action = fc.oneof(
  { weight: 3, arbitrary: edit },
  { weight: 4, arbitrary: fc.constantFrom("apply", "apply", "update", "undo", "commit", "remove") },
);

test(
  "after any edits, commits, Applies, Updates, undos and removals, both sides end with everyone's latest lines",
  { timeout: 120_000 },
  async () => {
    const property = fc.asyncProperty(fc.array(action, { minLength: 8, maxLength: 16 }), async (actions) => {
      const { workspace, newWorktree, close } = await startRepository(
        Object.fromEntries(FILES.map((name) => [name, original])),
      );
      const { top, worktree } = await newWorktree({ shown: false });
      const expected = Object.fromEntries(FILES.map((name) => [name, original]));
      const succeeds = async (outcome) => expect(["done", "nothing"]).toContain((await outcome).status);
      const steps = {
        apply: () => succeeds(worktree.apply()),
        update: () => succeeds(worktree.update()),
        commit: () => git(top, "add .", "commit --allow-empty -m work"),
        remove: () => worktree.remove().then(() => worktree.open()),
        async undo() {
          const last = worktree.transfers.findLast(({ isUndone }) => !isUndone);
          if (last) await succeeds(worktree.undo(last.id));
        },
      };

      for (const [number, each] of actions.entries()) {
        if (typeof each === "string") {
          await steps[each]();
          continue;
        }
        // Each side has lines and new files of its own, so that nothing conflicts.
        const [root, at] = each.by === "user" ? [workspace, each.at * 2] : [top, each.at * 2 + 1];
        const name = each.file === "new" ? `new/${each.by}` : each.file;
        const changed = (text = original) => text.split("\n").with(at, `${each.by} ${number}`).join("\n");
        writeFiles(root, {
          [name]: changed(existsSync(path.join(root, name)) ? textIn(root, name) : undefined),
        });
        expected[name] = changed(expected[name]);
      }
      await steps.apply();
      await steps.update();
      expect(
        Object.fromEntries(Object.keys(expected).map((name) => [name, textIn(workspace, name)])),
      ).toEqual(expected);
      expect(filesOf(top)).toEqual(filesOf(workspace));
      await close();
    });
    await fc.assert(property, cases(6));
  },
);
