import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

const tier = (name, options) => ({
  test: {
    name,
    include: [`test/${name}/**/*.test.ts`],
    setupFiles: "test/support/setup.ts",
    // Files share what they have imported, and an editor's window. So none may leave a module mocked.
    isolate: false,
    ...options,
  },
});

const inEditor = {
  globalSetup: "test/support/packageOnce.mjs",
  testTimeout: 180_000,
  hookTimeout: 180_000,
  // One window keeps two cores busy, and a second makes the tests of both unsteady.
  fileParallelism: false,
  sequence: { groupOrder: 1 },
  expect: { poll: { timeout: 30_000 } },
};

export default defineConfig({
  test: {
    // Most tests spend their time waiting for Codex, so a second worker pays even on two cores.
    maxWorkers: Math.max(2, availableParallelism() - 1),
    projects: [
      tier("unit", { testTimeout: 60_000 }),
      tier("codex", {
        testTimeout: 120_000,
        hookTimeout: 60_000,
        expect: { poll: { timeout: 20_000 } },
      }),
      tier("host", { ...inEditor, include: ["test/editor/host/*.test.ts"] }),
      tier("editor", { ...inEditor, exclude: ["test/editor/host/**"] }),
    ],
  },
});
