import { randomInt } from "node:crypto";
import fc from "fast-check";
import { expect, vi } from "vitest";
import { cases, FUZZ_SECONDS } from "./fuzz";

const seed = Number(process.env.SEED ?? (FUZZ_SECONDS ? randomInt(2 ** 31) : 20261225));
fc.configureGlobal({ seed, ...cases(100) });

if (FUZZ_SECONDS) {
  vi.setConfig({ testTimeout: 0 });
  fc.installGlobalPlugin(fc.interruptAfterTimeLimit(FUZZ_SECONDS * 1000));
  fc.installGlobalPlugin(() => ({
    onAllRunsComplete({ numRuns }) {
      process.stdout.write(`${numRuns} cases with SEED=${seed}: ${expect.getState().currentTestName}\n`);
    },
  }));
}
