import { setImmediate } from "node:timers/promises";

const SLICE_MS = 12;
let sliceEnd = 0;

/**
 * Small files are read with synchronous calls, which are several times faster than the thread pool.
 * A loop of them awaits this at each step, so that the host never stalls.
 */
export async function pace(): Promise<void> {
  if (performance.now() < sliceEnd) return;
  await setImmediate();
  sliceEnd = performance.now() + SLICE_MS;
}
