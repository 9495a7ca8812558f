import { execFileSync } from "node:child_process";
import { appendFileSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { epoch, medians, ratioRow } from "../figures.mjs";
import { buildRepository } from "../repository.mjs";
import { foldersOf, inWindow } from "../rig.mjs";

const FILES = 10_000;
const UNCOMMITTED = 50;
const ROUNDS = 7;
const PATIENCE_MS = 60_000;

/** Each sample begins once the disk has taken the last one's files, and the editor and Codex have looked them over. */
async function settle() {
  execFileSync("sync");
  await sleep(2500);
}

function prepare({ sandbox }) {
  buildRepository(sandbox.workspace, FILES);
  for (let index = 0; index < UNCOMMITTED; index++) {
    appendFileSync(path.join(sandbox.workspace, `src/package-0/part-0/file-${index}.txt`), "An edit.\n");
    sandbox.write({ [`drafts/new-${index}.txt`]: `New file ${index}.\n`.repeat(100) });
  }
}

function readyWorktrees(sandbox) {
  try {
    const [folder] = readdirSync(foldersOf(sandbox));
    const { data } = JSON.parse(readFileSync(path.join(foldersOf(sandbox), folder, "worktrees.json")));
    return Object.values(data.worktrees).filter(({ state }) => state === "ready");
  } catch {
    return [];
  }
}

export const worktree = inWindow({ prepare }, async function* ({ sandbox, probe, openPanel }) {
  await openPanel();
  async function ours() {
    await settle();
    const earlier = new Set(readyWorktrees(sandbox).map(({ top }) => top));
    const askedAt = await probe("newThreadInWorktree");
    while (readyWorktrees(sandbox).every(({ top }) => earlier.has(top))) {
      if (epoch() - askedAt > PATIENCE_MS) throw new Error("The worktree was never ready.");
      await sleep(10);
    }
    return epoch() - askedAt;
  }
  async function plain(round) {
    await settle();
    const top = path.join(sandbox.root, "plain", String(round));
    const start = performance.now();
    execFileSync("git", ["worktree", "add", "--quiet", "--detach", top], {
      cwd: sandbox.workspace,
      env: sandbox.env,
    });
    return performance.now() - start;
  }
  const [time, baseline] = await medians(ROUNDS, ours, plain);
  yield ratioRow("A worktree of 10,000 files is ready", time, {
    unit: "ms",
    baseline,
    of: "git worktree add",
    atMost: 1.5,
  });
});
