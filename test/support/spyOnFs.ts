import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { onTestFinished, vi } from "vitest";

/**
 * Spies on a function of `node:fs` for the rest of the test. `standIn` is given the real one first.
 * `vi.mock` cannot do this, since test files share the modules that they have imported.
 */
export function spyOnFs(name, standIn = (real, ...args) => real(...args)) {
  const real = fs[name];
  const spy = vi.spyOn(fs, name).mockImplementation((...args) => standIn(real, ...args));
  syncBuiltinESMExports();
  onTestFinished(() => {
    spy.mockRestore();
    syncBuiltinESMExports();
  });
  return spy;
}
