import { setImmediate } from "node:timers/promises";

const SLICE_MS = 12;
let spentMs = 0;
let nextSlice: Promise<void> | undefined;

/**
 * Runs a few synchronous file calls, which cost a fraction of a trip through the thread pool. Once such calls have
 * used up a time slice the event loop gets its turn first, so that a slow disk does not freeze the host.
 */
export async function inSlice<T>(calls: () => T): Promise<T> {
  while (spentMs >= SLICE_MS) {
    await (nextSlice ??= setImmediate().then(() => {
      [spentMs, nextSlice] = [0, undefined];
    }));
  }
  const start = performance.now();
  try {
    return calls();
  } finally {
    spentMs += performance.now() - start;
  }
}
