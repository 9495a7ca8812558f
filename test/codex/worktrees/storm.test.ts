import { existsSync, readdirSync } from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { omit } from "../../../src/base/lists";
import { askGit, git, initRepository } from "../../support/changes";
import { usersGit } from "../../support/killable/scene";
import { buildKillableWindow, Killed, startKillableWindow } from "../../support/killable/window";
import { inputTexts, patch, run, say } from "../../support/scriptedModel.mjs";
import { scriptedSandbox } from "../../support/server";
import { filesOf, textIn, worktreesInGit } from "../../support/worktrees";

const { SEED = 20261225, STORM_ROUNDS = 2, STORM_WINDOWS = 1, STORM_REPOSITORY } = process.env;
const THREADS = Array.from({ length: 8 }, (_, index) => `thread-${index}`);
const WRITERS = [...THREADS, "user"];
const SHARED_FILES = 3;
const ATTEMPTS = 300;
/** Codex's sandbox leaves these as empty folders when it is killed during a command. */
const LEFT_BY_SANDBOX = [".agents", ".aws", ".codex"];

/** Each writer has dice of its own, so that its choices do not depend on how fast the others are. */
function diceFor(writer) {
  let state = (Number(SEED) + 7919 * WRITERS.indexOf(writer)) >>> 0;
  return (sides) => {
    state = (state + 0x9e3779b9) >>> 0;
    const mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    return ((mixed ^ (mixed >>> 15)) >>> 0) % sides;
  };
}

const anchorOf = (writer) => `// ${writer} writes below`;

/** Gives each writer a place in the same few files. That is left uncommitted, beside a stash and a staged file. */
function prepare(sandbox) {
  const { workspace } = sandbox;
  if (STORM_REPOSITORY) git(workspace, `clone ${STORM_REPOSITORY} .`);
  else {
    const text = Array.from({ length: 60 }, (_, line) => `line ${line}\n`).join("");
    sandbox.write({ a: text, "src/b": text, "src/deep/c": text });
    initRepository(workspace);
  }
  const names = askGit(workspace, "ls-files").match(/^[\w./-]+$/gm);
  const isLong = (name) => /^([\t -~]*\n){60,}$/.test(textIn(workspace, name));
  const shared = [];
  for (const name of names) if (shared.length < SHARED_FILES && isLong(name)) shared.push(name);

  sandbox.write({ [shared[0]]: "stashed\n", staged: "staged\n", untracked: "untracked\n" });
  git(workspace, "stash", "branch other", "add staged");
  for (const name of shared) {
    const lines = textIn(workspace, name).split("\n");
    WRITERS.forEach((writer, index) => lines.splice(6 * index + 3, 0, anchorOf(writer)));
    sandbox.write({ [name]: lines.join("\n") });
  }
  return shared;
}

/** A window that is opened again whenever it has been killed, and then asked again. */
function stubbornWindow(program, sandbox, tally) {
  const start = () => startKillableWindow(program, sandbox, { isAlone: Number(STORM_WINDOWS) === 1 });
  const windows = [start()];
  let hasEnded = false;
  onTestFinished(() => ((hasEnded = true), windows.at(-1).kill()));
  return {
    reports: () => windows.flatMap(({ reports }) => reports),
    close: () => windows.at(-1).close(),
    async do(name, ...args) {
      for (;;) {
        const window = windows.at(-1);
        try {
          return await window.do(name, ...args);
        } catch (error) {
          if (hasEnded || !(error instanceof Killed)) throw error;
          if (name !== "insert") tally(`${name} cut off`);
          if (window === windows.at(-1)) tally("kills", windows.push(start()));
          if (name === "archive") return;
        }
      }
    },
  };
}

const timeout = Number(STORM_ROUNDS) * Number(STORM_WINDOWS) * 90_000;

test(
  "eight threads and the user write the same files through kills, and no line is lost",
  { timeout },
  async () => {
    const { model, sandbox } = await scriptedSandbox();
    const { workspace } = sandbox;
    const shared = prepare(sandbox);
    const expected = filesOf(workspace);
    let users = usersGit(workspace);
    const counts = {};
    const tally = (what) => (counts[what] = (counts[what] ?? 0) + 1);
    const program = await buildKillableWindow(sandbox.root);
    const windows = Array.from({ length: STORM_WINDOWS }, () => stubbornWindow(program, sandbox, tally));
    const wrote = (writer, file, line) =>
      (expected[file] = expected[file].replace(`${anchorOf(writer)}\n`, `$&${line}\n`));

    // The model does what is still missing of its task, since a kill may have come half-way through it.
    model.fallback = (request) => {
      const task = inputTexts(request, "user").findLast((text) => text.startsWith("Task "));
      const { top, writer, file, line } = JSON.parse(/\{.*\}/.exec(task)[0]);
      if (!textIn(top, file).includes(line)) {
        return patch(`*** Update File: ${file}`, "@@", ` ${anchorOf(writer)}`, `+${line}`);
      }
      const isWritten = existsSync(path.join(top, line)) && textIn(top, line) !== "";
      return isWritten ? say("Done.") : run(`echo ${line} > ${line}`);
    };

    async function work(writer, window) {
      const roll = diceFor(writer);
      const key = await window.do("plan");
      const top = await window.do("open", key);
      /** Asks again after an outcome that tells a user to. A conflict is none of those: everyone has lines of their own. */
      async function insist(name, ...args) {
        for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
          const outcome = await window.do(name, key, ...args);
          tally(`${name} ${outcome.status}`);
          if (["done", "nothing", "completed"].includes(outcome.status)) return;
          expect(outcome.status, `${writer}, ${name}: ${JSON.stringify(outcome)}`).toMatch(
            /partial|unavailable|held/,
          );
          await sleep(200);
        }
        throw new Error(`${writer} never got through with ${name}.`);
      }
      const asides = [
        () => insist("update"),
        () => insist("update"),
        () => window.do("archive", key).then(() => window.do("restore", key)),
        () => git(top, "add .", "commit --allow-empty -m thread"),
      ];
      for (let round = 0; round < STORM_ROUNDS; round++) {
        const [file, line] = [shared[roll(shared.length)], `${writer}-round-${round}.txt`];
        await insist("turn", `Task ${JSON.stringify({ top, writer, file, line })}`);
        wrote(writer, file, line);
        expected[line] = `${expected.untracked.split(" ")[0]} ${line}\n`;
        const aside = asides[roll(asides.length)];
        if (round % THREADS.length === THREADS.indexOf(writer) % STORM_ROUNDS && roll(2) === 0) {
          await window.do("dieSoon", 1 + roll(40));
        }
        await aside();
        if (round === STORM_ROUNDS - 1 || roll(3) > 0) await insist("apply");
      }
      return { key, top, window, insist };
    }

    let isOver = false;
    async function type() {
      const roll = diceFor("user");
      for (let count = 0; !isOver; count++) {
        const [file, line] = [shared[roll(shared.length)], `user-line-${count};`];
        await windows[0].do("insert", path.join(workspace, file), anchorOf("user"), line);
        wrote("user", file, line);
        tally("saves");
        if (roll(40) === 0) {
          expect(usersGit(workspace)).toEqual(users);
          git(workspace, `commit -m user ${file}`);
          users = usersGit(workspace);
        }
        await sleep(20 + roll(200));
      }
    }

    const working = Promise.all(THREADS.map((name, index) => work(name, windows[index % windows.length])));
    const [threads] = await Promise.all([working.finally(() => (isOver = true)), type()]);
    for (const window of windows) await window.do("dieSoon", 0);
    if (process.env.STORM_ROUNDS) console.log(counts);
    expect(filesOf(workspace)).toEqual(expected);
    expect(counts.kills).toBeGreaterThan(0);

    // Every worktree can catch up with all of it, and then has nothing of its own.
    await Promise.all(
      threads.map(async ({ key, top, window, insist }) => {
        await insist("update");
        expect(omit(filesOf(top), ...LEFT_BY_SANDBOX)).toEqual(expected);
        expect(await window.do("apply", key)).toMatchObject({ status: "nothing" });
        await window.do("delete", key);
      }),
    );
    for (const window of windows) await window.close();
    const reports = windows.flatMap((window) => window.reports());
    expect(reports.filter((each) => !each.includes("again to finish it"))).toEqual([]);
    expect([filesOf(workspace), usersGit(workspace), worktreesInGit(workspace)]).toEqual([
      expected,
      users,
      [],
    ]);
    expect(readdirSync(path.dirname(threads[0].top), { recursive: true })).toEqual([".data"]);
    expect(askGit(workspace, "for-each-ref", "refs/codex-threads")).toBe("");
  },
);
