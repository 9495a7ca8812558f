// Runs inside the extension host, where Vitest cannot. host.test.ts reports the results.
import { writeFileSync } from "node:fs";
import activation from "./activation";
import keybindings from "./keybindings";

const cases = { ...activation, ...keybindings };

export async function run() {
  const results = [];
  for (const [name, check] of Object.entries(cases)) {
    try {
      await check();
      results.push({ name });
    } catch (error) {
      results.push({ name, failure: error.stack ?? String(error) });
    }
  }
  writeFileSync(process.env.CODEX_THREADS_RESULTS, JSON.stringify(results));
}
