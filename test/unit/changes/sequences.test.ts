import * as fs from "node:fs";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { changesIn, tickingAll } from "../../support/changes";
import { editor, linesBy, original, splice } from "../../support/edits";
import { cases } from "../../support/fuzz";

test("undo never loses a byte that the user wrote, and undo then redo changes nothing", async () => {
  const edit = fc.record({
    file: fc.constantFrom("a", "b", "dir/c"),
    splice,
    deletes: fc.nat(9).map((n) => n === 4),
  });
  const inTurn = fc.array(fc.record({ byUser: fc.boolean(), edit }), { minLength: 1, maxLength: 4 });
  const history = fc.array(fc.record({ inTurn, afterwards: fc.array(edit, { maxLength: 2 }) }), {
    minLength: 1,
    maxLength: 3,
  });
  const outcomes = new Set();

  const property = fc.asyncProperty(history, fc.nat(), async (turns, choice) => {
    const w = changesIn({ a: original, b: original });
    const apply = editor();
    const textOf = (file) => (fs.existsSync(w.at(file)) ? w.read(file) : "");
    const edited = (author, { file, splice }) => ({ [file]: apply(textOf(file), author, splice) });
    const scopes = ["thread"];
    for (const { inTurn, afterwards } of turns) {
      const scope = await w.turn(async () => {
        for (const { byUser, edit } of inTurn) {
          if (byUser) await w.save(edited("user", edit));
          else if (edit.deletes) fs.rmSync(w.at(edit.file), { force: true });
          else w.write(edited("codex", edit));
        }
      });
      scopes.push(scope, { from: scope.turn });
      for (const each of afterwards) w.write(edited("user", each));
    }
    const everything = () => ["a", "b", "dir/c"].map(textOf).join("");
    const [scope, before, users] = [scopes[choice % scopes.length], w.tree(), linesBy("user", everything())];

    const { status } = await w.changes.undo(scope);
    outcomes.add(status);
    if (status === "conflict") {
      expect(w.tree()).toEqual(before);
      await w.changes.undo(scope, { skipConflicts: true });
    } else if (scope === "thread") expect(linesBy("codex", everything())).toEqual([]);
    expect(linesBy("user", everything())).toEqual(expect.arrayContaining(users));
    expect(["done", "nothing"]).toContain((await w.changes.redo(scope)).status);
    expect(w.tree()).toEqual(before);
    await w.remove();
  });
  await fc.assert(property, cases(40));
  expect([...outcomes]).toEqual(expect.arrayContaining(["conflict", "done"]));
});

const FILES = ["a", "b", ".env", "src/c", "lib/c", "data/only.csv", "only.csv"];
const file = fc.constantFrom(...FILES);
const thread = fc.nat(1);
const step = (kind, fields) => fc.record({ kind: fc.constant(kind), ...fields });
const act = fc.oneof(
  step("edit", { file, splice }),
  step("rename", { from: file, to: file }),
  step("rename", { from: fc.constantFrom("src", "lib"), to: fc.constantFrom("src", "lib") }),
);
const action = fc.oneof(
  step("command", {
    thread,
    acts: fc.array(act, { minLength: 1, maxLength: 3 }),
    killed: fc.nat(5).map((n) => n === 3),
  }),
  step("command", { thread, acts: fc.array(act, { minLength: 1, maxLength: 3 }), besideOther: fc.boolean() }),
  step("patch", { thread, file, splice }),
  step("leaveWatcher", { thread }),
  step("outside", { act }),
  step("save", { file, splice }),
  step("reverse", {
    thread,
    direction: fc.constantFrom("undo", "undo", "redo"),
    killed: fc.nat(3).map((n) => n === 2),
  }),
  step("undoMarks", {}),
);

/** Two threads, a user and an outside writer in one folder. Codex only ever adds lines and renames, so all must survive. */
function world() {
  const start = {
    ".gitignore": ".env\ndata/\n",
    a: "user a\n",
    b: original,
    ".env": "user env\n",
    "src/c": "user c\n",
    "data/only.csv": "user data\n",
  };
  const w = changesIn(start);
  const apply = editor();
  const owed = new Set(linesBy("user", Object.values(start).join("")));
  let [window, threads] = [];
  const open = async (opened) => {
    [window, threads] = [opened, ["one", "two"].map((key) => w.openThread(key, opened))];
    for (const { changes } of threads) await changes.settled();
  };
  const restart = () => w.kill(window).then(() => open(w.openWindow()));
  const exists = (name) => fs.existsSync(w.at(name));
  const edited = (author, { file, splice }) => {
    const text = apply(exists(file) ? w.read(file) : "", author, {
      ...splice,
      remove: 0,
      add: splice.add + 1,
    });
    for (const line of linesBy("user", text)) owed.add(line);
    return { [file]: text };
  };
  const perform = (author, { kind, ...rest }) => {
    if (kind === "edit") w.write(edited(author, rest));
    else if (exists(rest.from) && !exists(rest.to)) w.move(rest.from, rest.to);
  };

  const actions = {
    async command({ thread, acts, killed, besideOther }) {
      const [own, other] = [threads[thread], besideOther && threads[1 - thread]];
      await Promise.all([own.begin(), other?.begin?.()]);
      const ends = [await own.startCommand(), other && (await other.startCommand())];
      for (const each of acts) perform("codex", each);
      if (killed) return restart();
      for (const end of ends.filter(Boolean)) await end();
      await Promise.all([own.end(), other?.end?.()]);
    },
    async patch({ thread, ...edit }) {
      await threads[thread].begin();
      await threads[thread].patch(edited("codex", edit));
      await threads[thread].end();
    },
    async leaveWatcher({ thread }) {
      await threads[thread].begin();
      await threads[thread].startCommand("watch");
      await threads[thread].end();
    },
    outside: ({ act }) => perform("user", act),
    save: (edit) => w.save(edited("user", edit)),
    async reverse({ thread, direction, killed }) {
      const { changes } = threads[thread];
      const reverse = async (chosen) => {
        const outcome = await changes[direction]("thread", {
          stopCommands: true,
          skipConflicts: true,
          chosen,
        });
        if (outcome.choices) await reverse(outcome.choices.filter(({ reason }) => !reason));
      };
      if (!killed) return reverse();
      if (await hangsInItsFirstWrite(reverse)) await restart();
    },
    undoMarks: () => window.marks.undo(window.marks.files, undefined, { skipConflicts: true }),
  };
  return {
    w,
    owed,
    ready: open(w.window),
    run: ({ kind, ...rest }) => actions[kind](rest),
    threads: () => threads,
  };
}

/** Resolves with true if the task got as far as writing a file, from which it never returns. */
async function hangsInItsFirstWrite(task) {
  const handle = await fs.promises.open(import.meta.filename);
  let spy;
  const hung = new Promise((resolve) => {
    spy = vi.spyOn(Object.getPrototypeOf(handle), "chmod").mockImplementation(async function () {
      await this.close();
      resolve(true);
      await new Promise(() => {});
    });
  });
  await handle.close();
  const outcome = await Promise.race([hung, task().then(() => false)]);
  // The other writes of its batch have begun too.
  await expect.poll(() => process.getActiveResourcesInfo(), { interval: 5 }).not.toContain("FSReqPromise");
  spy.mockRestore();
  return outcome;
}

test("with two threads, a watcher, an outside writer, ignored files, renames and kills, nothing of the user's is lost", async () => {
  const property = fc.asyncProperty(fc.array(action, { minLength: 4, maxLength: 12 }), async (actions) => {
    const { w, owed, ready, run, threads } = world();
    await ready;
    const ending = [0, 1].map((thread) => ({ kind: "reverse", thread, direction: "undo" }));
    for (const each of [...actions, ...ending]) {
      await run(each);
      const tree = w.tree();
      const lines = Object.values(tree).flatMap((entry) => entry.replace(/^\d+ /, "").split(/(?<=\n)/));
      expect(lines, `after ${JSON.stringify(each)}`).toEqual(expect.arrayContaining([...owed]));
      expect(Object.keys(tree).filter((name) => name.includes(".codex-threads"))).toEqual([]);
    }

    // Even if the user ticks every unsure change, Redo gives all back.
    const [before, { changes }] = [Object.values(w.tree()).join(""), threads()[0]];
    await tickingAll((options) => changes.undo("thread", options), { skipConflicts: true });
    await tickingAll((options) => changes.redo("thread", options), { skipConflicts: true });
    const kept = Object.values(w.tree()).join("");
    expect([...owed].filter((line) => before.includes(line) && !kept.includes(line))).toEqual([]);
    await w.remove();
  });
  await fc.assert(property, cases(30));
});

test("whatever commands do to files and folders, Undo and Redo go back and forth between the very same trees", async () => {
  const name = fc.constantFrom("a", "b", "c", "c/a", "d", "d/a", "d/b", "d/e", "d/e/a");
  const deed = fc.oneof(
    step("write", { name }),
    step("remove", { name }),
    step("move", { name, to: name }),
    step("move", { name, to: name }),
  );
  const commands = fc.array(fc.array(deed, { minLength: 1, maxLength: 3 }), { minLength: 1, maxLength: 3 });
  const property = fc.asyncProperty(fc.array(commands, { minLength: 1, maxLength: 3 }), async (turns) => {
    const w = changesIn({ a: "a\n", b: "b\n", "d/a": "d/a\n", "d/e/a": "d/e/a\n" });
    let serial = 0;
    const deeds = {
      write: ({ name }) => w.write({ [name]: `written ${++serial}\n` }),
      remove: ({ name }) => fs.rmSync(w.at(name), { recursive: true }),
      move: ({ name, to }) => w.move(name, to),
    };
    const before = w.tree();
    for (const commands of turns) {
      await w.begin();
      for (const command of commands) {
        await w.command(async () => {
          // Many of them cannot be done, as in a real shell.
          for (const each of command) await Promise.allSettled([(async () => deeds[each.kind](each))()]);
        });
      }
      await w.end();
    }
    const after = w.tree();
    for (const [direction, tree] of [
      ["undo", before],
      ["redo", after],
      ["undo", before],
      ["redo", after],
    ]) {
      expect(["done", "nothing"]).toContain((await w.changes[direction]("thread")).status);
      expect(w.tree()).toEqual(tree);
    }
    expect(await w.hear()).toBeUndefined();
    await w.remove();
  });
  await fc.assert(property, cases(40));
});
