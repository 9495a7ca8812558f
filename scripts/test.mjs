// Runs every tier that this machine can: npm test [-- --no-skip] [--project=TIER...] [ARGUMENTS FOR VITEST]
import { spawnSync } from "node:child_process";
import { fail, installDependencies, projectRoot } from "./lib/project.mjs";

installDependencies();
const { fetchCodeServer, fetchDesktopCode, findChromium, Unavailable } =
  await import("../test/support/programs.mjs");

const inBrowser = () => findChromium() && fetchCodeServer();
/** What each tier needs. It throws `Unavailable` if that cannot be had. */
const needs = {
  unit: () => undefined,
  codex: () => undefined,
  host: async () => (await fetchDesktopCode()) ?? inBrowser(),
  editor: inBrowser,
};

const args = process.argv.slice(2);
const isTier = (arg) => arg.startsWith("--project=");
const wanted = Object.keys(needs).filter((tier) => !args.some(isTier) || args.includes(`--project=${tier}`));
if (wanted.length === 0) fail(`There is no such tier. Choose from: ${Object.keys(needs).join(", ")}.`);
const tiers = [];
const skipped = [];
for (const tier of wanted) {
  try {
    await needs[tier]();
    tiers.push(`--project=${tier}`);
  } catch (error) {
    if (!(error instanceof Unavailable)) throw error;
    skipped.push(`SKIPPED the "${tier}" tests. ${error.message}`);
  }
}
if (skipped.length > 0 && args.includes("--no-skip")) fail(`${skipped.join("\n")}\n--no-skip forbids that.`);
// Given no tier, Vitest would run them all.
if (tiers.length === 0) fail(skipped.join("\n"));

const vitest = [
  "node_modules/vitest/vitest.mjs",
  "run",
  ...tiers,
  ...args.filter((arg) => arg !== "--no-skip" && !isTier(arg)),
];
const { status } = spawnSync(process.execPath, vitest, { cwd: projectRoot, stdio: "inherit" });
if (skipped.length > 0) console.warn(["!".repeat(80), ...skipped, "!".repeat(80)].join("\n"));
process.exit(status ?? 1);
