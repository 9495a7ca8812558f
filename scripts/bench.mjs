// Measures the packaged extension beside baselines: npm run bench [-- MEASURE...], or npm run bench -- --live
import { parseArgs } from "node:util";
import { fail, installDependencies } from "./lib/project.mjs";

installDependencies();
const { default: packageOnce } = await import("../test/support/packageOnce.mjs");
const { fetchCodeServer, findChromium } = await import("../test/support/programs.mjs");
const { compareLive } = await import("../test/bench/live.mjs");
const { measures, runMeasures } = await import("../test/bench/run.mjs");

let live, names;
try {
  const { values, positionals } = parseArgs({
    options: { live: { type: "boolean" } },
    allowPositionals: true,
  });
  [live, names] = [values.live, positionals];
  const unknown = names.find((name) => !Object.hasOwn(measures, name));
  if (unknown) {
    throw new Error(`There is no measure "${unknown}". Choose from: ${Object.keys(measures).join(", ")}.`);
  }
  findChromium();
  fetchCodeServer();
} catch (error) {
  fail(error.message);
}

packageOnce();
const completed = await (live ? compareLive() : runMeasures(names));
process.exit(completed ? 0 : 1);
