import { setImmediate } from "node:timers/promises";

const SLICE_MS = 12;
let sliceEnd = 0;

/** For a loop so tight that even awaiting at each step would slow it down. */
export const isDue = (): boolean => performance.now() >= sliceEnd;

/**
 * Lets the event loop run if a time slice has passed. Small files are read with synchronous calls, which are
 * several times faster than the thread pool, so such loops await this at each step to keep the host
 * responsive.
 */
export async function yieldIfDue(): Promise<void> {
  if (!isDue()) return;
  await setImmediate();
  sliceEnd = performance.now() + SLICE_MS;
}
