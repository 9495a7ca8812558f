import { availableParallelism, cpus, loadavg, release, totalmem, type } from "node:os";
import { readJson } from "../../scripts/lib/project.mjs";
import { printTable } from "./figures.mjs";
import { checkpoints, watch, writes } from "./measures/checkpoints.mjs";
import { context } from "./measures/context.mjs";
import { first } from "./measures/first.mjs";
import { heap } from "./measures/heap.mjs";
import { idle } from "./measures/idle.mjs";
import { long } from "./measures/long.mjs";
import { mention } from "./measures/mention.mjs";
import { repository } from "./measures/repository.mjs";
import { size } from "./measures/size.mjs";
import { stream } from "./measures/stream.mjs";
import { worktree } from "./measures/worktree.mjs";

/** Each opens a window of its own, and yields the rows of the table. */
export const measures = {
  size,
  first,
  context,
  repository,
  checkpoints,
  watch,
  writes,
  worktree,
  stream,
  long,
  mention,
  heap,
  idle,
};

/** False if a measure broke. A missed target is a result, not a failure: it depends on the machine. */
export async function runMeasures(names) {
  const load = loadavg()[0].toFixed(1);
  const rows = [];
  let completed = true;
  for (const name of names.length > 0 ? names : Object.keys(measures)) {
    const start = performance.now();
    try {
      for await (const row of measures[name]()) rows.push(row);
      console.error(`${name}: ${Math.round((performance.now() - start) / 1000)} s`);
    } catch (error) {
      console.error(`${name} broke off:`, error);
      completed = false;
    }
  }

  const codex = readJson("package.json").devDependencies["@openai/codex"];
  const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`;
  console.log(`\n${availableParallelism()} cores of ${cpus()[0].model}, ${memory}, ${type()} ${release()}`);
  console.log(`Codex ${codex}, scripted model, load ${load} at the start. Times are medians.\n`);
  printTable(["Measure", "Ours", "Baseline", "Ratio", "Target", "Met"], rows);
  return completed;
}
