import { rmSync } from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { textOf } from "../../../src/base/files";
import { askGit, git } from "../../support/changes";
import { actions } from "../../support/killable/actions";
import { observe, setScene, usersGit } from "../../support/killable/scene";
import { buildKillableWindow, Killed, startKillableWindow } from "../../support/killable/window";
import { filesOf, openWindow, startRepository, worktreesInGit } from "../../support/worktrees";

/** `KILLS=all` takes every step of every case, and `KILLS=3,17` those steps. Without it, a seeded sample runs. */
const KILLS = process.env.KILLS;
const SAMPLED = 1;
const SAMPLED_CASES = ["create", "move in", "move out", "apply", "remove", "delete"];
const CUT_OFF = /was cut off when a window closed\. \w+ again to finish it/;

function chosenOf(count, seed) {
  const all = Array.from({ length: count }, (_, index) => index + 1);
  if (KILLS) return KILLS === "all" ? all : all.filter((step) => KILLS.split(",").includes(`${step}`));
  const some = fc.shuffledSubarray(all, { minLength: SAMPLED, maxLength: SAMPLED });
  return fc.sample(some, { numRuns: 1, seed: fc.readConfigureGlobal().seed + seed })[0];
}

const archive = ({ session, chat }) => session.threads.archive(chat.thread);
function moveOn({ sandbox, workspace }) {
  sandbox.write({ later: "committed later\n", "deep/er/file": "new\n" });
  git(workspace, "add later", "commit -m later later");
}

/** Each is either done or not begun once a window has recovered. One that is `gradual` may be done for some files. */
const cases = {
  create: {
    action: "open",
    async arrange({ session }) {
      const key = await session.worktrees.newThread();
      await session.record.setCurrent(key);
      return key;
    },
  },
  "move in": { action: "moveIn" },
  "move out": { action: "moveOut", inWorktree: true },
  apply: { action: "apply", inWorktree: true, gradual: true },
  update: { action: "update", inWorktree: true, gradual: true, arrange: moveOn },
  "undo of an apply": {
    action: "undoTransfer",
    inWorktree: true,
    gradual: true,
    arrange: async ({ session, chat }) => void (await session.worktrees.apply(chat.thread)),
    then: ["apply"],
  },
  remove: { action: "archive", inWorktree: true, then: ["restore", "apply"] },
  "bring back": { action: "restore", inWorktree: true, arrange: archive, then: ["apply"] },
  recreate: {
    action: "open",
    options: { recreate: true },
    inWorktree: true,
    async arrange({ top, chat }) {
      rmSync(top, { recursive: true });
      await chat.thread.checkout.worktree.remove();
    },
    then: ["apply"],
  },
  delete: { action: "delete", inWorktree: true },
};

test.for(KILLS ? Object.keys(cases) : SAMPLED_CASES)(
  "a kill during %s",
  { timeout: KILLS ? 3_600_000 : 120_000 },
  async (name) => {
    const { action, options, gradual, then = [], ...scene } = cases[name];
    const { sandbox, key, reset, program } = await setScene(scene);
    const users = usersGit(sandbox.workspace);

    async function inNewWindow(work) {
      const window = await openWindow(sandbox);
      if (action.startsWith("move")) {
        // A panel does not wait for the recovery before it asks for its thread.
        const moving = await window.session.threads.use(key, () =>
          window.session.worktrees.all.filter(({ record }) => record.move),
        );
        expect.soft(moving.length, "moves that are unsettled when the thread opens").toBe(0);
      }
      await actions.recover(window);
      const act = (name) => actions[name](window, key, options);
      const look = () => observe(window, sandbox, key);
      /** Goes on as a user might, which shows whether the thread's work and its Undo are whole. */
      async function goOn() {
        for (const each of then) await act(each);
        const files = filesOf(sandbox.workspace);
        const undone = await window.session.threads.use(key, ({ changes }) => changes.undo("thread"));
        const { folder, worktree } = await look();
        return { files, undone: undone.status, folder, worktree };
      }
      const result = await work({ act, look, goOn }).finally(window.close);
      expect.soft(window.reports.filter((each) => !(gradual && CUT_OFF.test(each)))).toEqual([]);
      return result;
    }
    /** Resolves with the step that it died at, or with all its steps if it lived. */
    async function runUntil(killAt, name) {
      const window = startKillableWindow(program, sandbox);
      try {
        if (name !== "recover") await window.do("recover");
        const { steps } = await window.doUntil(killAt, name, key, options);
        await window.close();
        return steps;
      } catch (error) {
        if (!(error instanceof Killed)) throw error;
        return error.message.replace(sandbox.root, "");
      }
    }

    const before = await inNewWindow(({ look }) => look());
    reset();
    const steps = await runUntil(0, action);
    const [after, later] = await inNewWindow(async ({ look, goOn }) => [await look(), await goOn()]);
    expect(after).not.toEqual(before);
    if (name === "recreate") expect(after.worktree["src/x"]).toBe("100644 x\n");
    if (KILLS) console.log(`${steps.length} steps`);

    for (const killAt of chosenOf(steps.length, name.length)) {
      reset();
      let where = `killed at step ${killAt}, ${await runUntil(killAt, action)}`;
      // Now and then the windows that recover are killed too, each later than the last, until one gets through.
      for (let at = 1; killAt % 4 === 0; at *= 2) {
        const step = await runUntil(at + (killAt % 3), "recover");
        if (Array.isArray(step)) break;
        where += `, then ${step}`;
      }
      await inNewWindow(async ({ act, look, goOn }) => {
        const now = await look();
        const isDone = now.place === after.place && (before.place !== after.place || !!now.worktree);
        if (!gradual) expect.soft(now, where).toEqual(isDone ? after : before);
        else {
          expect.soft(now.traces, where).toEqual(before.traces);
          for (const side of ["folder", "worktree"]) {
            for (const file of Object.keys({ ...before[side], ...after[side], ...now[side] })) {
              expect
                .soft([before[side][file], after[side][file]], `${file}, ${where}`)
                .toContain(now[side][file]);
            }
          }
          if (action !== "undoTransfer" && killAt % 3 === 0) {
            await act("undoTransfer");
            const { folder, worktree } = await look();
            expect.soft([folder, worktree], `undone, ${where}`).toEqual([before.folder, before.worktree]);
          }
        }
        if (gradual || !isDone) {
          // Codex may have archived it, which is all that a user sees.
          if (action === "archive") await act("restore");
          await act(action);
          expect.soft(await look(), `done again, ${where}`).toEqual(after);
        }
        expect.soft(await goOn(), `going on, ${where}`).toEqual(later);
      }).catch((error) => expect.soft(error, where).toBeUndefined());
      expect.soft(usersGit(sandbox.workspace), where).toEqual(users);
    }
  },
);

test.runIf(process.platform === "linux")(
  "a Git that outlives its window is ended, and harms no worktree that is made in its place",
  async () => {
    const { sandbox, workspace, session, close } = await startRepository({ a: "a\n", slow: "s\n", z: "z\n" });
    const key = await session.worktrees.newThread();
    await close();
    // The first checkout stops at this filter for as long as its Git lives, and notes which process that is.
    const pidFile = path.join(sandbox.root, "pid");
    const stall = `echo $PPID > ${pidFile}; while grep -qs '^State:.[^Z]' /proc/$PPID/status; do sleep 0.05; done`;
    askGit(workspace, "config", "filter.slow.smudge", `test -f ${pidFile} || { ${stall}; }; cat`);
    sandbox.write({ ".git/info/attributes": "slow filter=slow\n" });

    const killed = startKillableWindow(await buildKillableWindow(sandbox.root), sandbox);
    const opening = killed.do("open", key).catch((error) => error);
    await expect.poll(() => textOf(pidFile)).toMatch(/\n$/);
    const pid = Number(textOf(pidFile));
    const isRunning = () => /^State:.[^Z]/m.test(textOf(`/proc/${pid}/status`));
    onTestFinished(() => isRunning() && process.kill(pid));
    await killed.kill();
    expect([await opening, isRunning()]).toEqual([expect.any(Killed), true]);

    const top = await actions.open(await openWindow(sandbox), key);
    expect(isRunning()).toBe(false);
    expect([filesOf(top), worktreesInGit(workspace)]).toEqual([filesOf(workspace), [top]]);
  },
);
