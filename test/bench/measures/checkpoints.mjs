import { execFileSync, spawn } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { patch, run, say } from "../../support/scriptedModel.mjs";
import { amount, limitRow, medians, ratioRow } from "../figures.mjs";
import { buildRepository } from "../repository.mjs";
import { foldersOf, inWindow } from "../rig.mjs";

const ROUNDS = 9;
/** A real model takes longer than this to call a tool. */
const THINKING_MS = 1200;
const SPELL_MS = 4000;

const inRepository = (fileCount, measure) =>
  inWindow(
    {
      files: { ".gitignore": "dist/\n", "dist/1.js": "" },
      prepare: ({ sandbox }) => buildRepository(sandbox.workspace, fileCount),
    },
    measure,
  );

/** The stats of every file that the extension has stored, by name. */
function storedFiles(sandbox) {
  const dir = foldersOf(sandbox);
  const all = readdirSync(dir, { recursive: true }).map((name) => [
    name,
    statSync(path.join(dir, name), { throwIfNoEntry: false }),
  ]);
  return new Map(all.filter(([, stats]) => stats?.isFile()));
}

let serial = 0;

/** Runs a turn with one tool call. Returns the time from the model's call to its next request. */
async function toolTime(model, tool, turn, thinkingMs = THINKING_MS) {
  const reply = `Done ${++serial}.`;
  let calledAt;
  model.script(async () => {
    await sleep(thinkingMs);
    calledAt = performance.now();
    return tool(serial);
  }, say(reply));
  await turn(reply);
  return model.last.receivedAt - calledAt;
}

const through = (panel) => async (reply) => {
  await panel.composer.fill("Go on.");
  await panel.press("Enter");
  await panel.shows(reply);
  await panel.turnEnded();
};

const command = (n) => run(`echo ${n} > command.txt`);
const addFile = (n) => patch(`*** Add File: patch-${n}.txt`, "+A line");

async function gitStatus({ workspace }) {
  await sleep(THINKING_MS);
  const start = performance.now();
  execFileSync("git", ["status", "--porcelain"], { cwd: workspace });
  return performance.now() - start;
}

/** From the first key of a message until the log names a snapshot. */
async function firstCheckpoint({ sandbox }, panel) {
  const isStored = () => {
    try {
      return readdirSync(foldersOf(sandbox)).some((name) =>
        statSync(path.join(foldersOf(sandbox), name, "changes", "history.jsonl")),
      );
    } catch {
      return false;
    }
  };
  const start = performance.now();
  await panel.composer.fill("G");
  while (!isStored()) await sleep(10);
  return performance.now() - start;
}

/** Both windows are open at once, so that they can take turns. */
export const checkpoints = inRepository(100_000, (large) =>
  inRepository(1000, async function* (small) {
    const { sandbox } = large;
    const [panel, smallPanel] = [await large.openPanel(), await small.openPanel()];
    // The editor and Codex both look the folder over when it is opened.
    await sleep(15_000);
    const [status] = await medians(5, () => gitStatus(sandbox));
    const ofStatus = { unit: "ms", baseline: status, of: "git status" };
    yield ratioRow(
      "First checkpoint of a clean repository of 100,000 files",
      await firstCheckpoint(large, panel),
      { ...ofStatus, atMost: 10 },
    );
    const stored = [...storedFiles(sandbox).values()].reduce(
      (sum, { size, blocks }) => sum + Math.max(size, blocks * 512),
      0,
    );
    yield limitRow("Its size on disk", stored / 1e6, { unit: "MB", atMost: 25 });

    const samplers = async ({ model, bare }, panel, tool) => {
      const threadId = await bare.startThread();
      return [through(panel), () => bare.turn(threadId, "Go on.")].map(
        (turn) => () => toolTime(model, tool, turn),
      );
    };
    const [statusNow, ...times] = await medians(
      ROUNDS,
      () => gitStatus(sandbox),
      ...(await samplers(large, panel, command)),
      ...(await samplers(large, panel, addFile)),
      ...(await samplers(small, smallPanel, addFile)),
    );
    const [toCommand, toPatch, toSmallPatch] = [0, 2, 4].map((at) => times[at] - times[at + 1]);
    yield ratioRow("Delay added to a command there", toCommand, {
      ...ofStatus,
      baseline: statusNow,
      atMost: 2,
    });
    // The delays are too short for their own ratio to mean much, so each is added to the same bare patch.
    const bareMs = times[5];
    yield ratioRow("A patch with the delay added there", bareMs + toPatch, {
      unit: "ms",
      baseline: bareMs + toSmallPatch,
      of: "with that in 1,000 files",
      atMost: 1.1,
    });
  })(),
);

/** Each turn edits five files. A file that was replaced counts whole, and one that was added to by its growth. */
export const writes = inRepository(1000, async function* ({ model, sandbox, openPanel }) {
  const turn = through(await openPanel());
  const edit = (n) =>
    run(`for n in 1 2 3 4 5; do echo ${n} >> src/package-0/part-0/file-$(((${n} + n) % 50)).txt; done`);
  async function bytesOfTurn() {
    await sleep(THINKING_MS);
    const before = storedFiles(sandbox);
    await toolTime(model, edit, turn, 0);
    await sleep(THINKING_MS);
    return [...storedFiles(sandbox)].reduce((sum, [name, now]) => {
      const old = before.get(name);
      const isAppended = old && name.endsWith(".jsonl") && old.ino === now.ino;
      return sum + (old?.ctimeMs === now.ctimeMs ? 0 : now.size - (isAppended ? old.size : 0));
    }, 0);
  }
  async function bytesAround(turns) {
    for (let done = 3; done < turns; done++) await toolTime(model, edit, turn, 0);
    model.requests.length = 0;
    return (await medians(3, bytesOfTurn))[0] / 1000;
  }
  const [early, late] = [await bytesAround(20), await bytesAround(280)];
  yield ratioRow("Bytes written by turn 300", late, {
    unit: "kB",
    baseline: early,
    of: "turn 20",
    atMost: 1.5,
  });
});

const BUILD = "while :; do for n in 1 2 3 4 5; do echo $RANDOM > dist/$n.js; done; sleep 0.1; done";

/** The editor itself works for every file that is written, so the same build is first run with no thread at all. */
export const watch = inRepository(100_000, async function* ({ model, probe, sandbox, openPanel }) {
  async function shareOfCore() {
    await sleep(3 * SPELL_MS);
    const [share] = await medians(5, async () => {
      const { cpuMs } = await probe("counts");
      await sleep(SPELL_MS);
      return (100 * ((await probe("counts")).cpuMs - cpuMs)) / SPELL_MS;
    });
    if (!(await probe("fileEvents"))) {
      throw new Error("The editor sees no build, so the figure would mean nothing.");
    }
    return share;
  }
  const own = spawn("bash", ["-c", BUILD], { cwd: sandbox.workspace, stdio: "ignore" });
  const without = await shareOfCore().finally(() => own.kill());
  await toolTime(model, () => run(BUILD, { yield_time_ms: 250 }), through(await openPanel()));
  const within = await shareOfCore();
  yield limitRow(
    "Added beside a watch build of ignored files, share of a core",
    Math.max(0, within - without),
    {
      unit: "%",
      atMost: 2,
      note: `whole extension host ${amount(within, "%")}, with no thread ${amount(without, "%")}`,
    },
  );
});
