import type { Disposable } from "./emitter";

/** The time and timers of sessions and threads. Tests pass in one that they can put forward. */
export interface Clock {
  /** In epoch milliseconds. */
  now(): number;
  /** Calls `task` once, unless the result is disposed first. */
  after(ms: number, task: () => void): Disposable;
}

export const systemClock: Clock = {
  now: () => Date.now(),
  after(ms, task) {
    const timer = setTimeout(task, ms).unref();
    return { dispose: () => clearTimeout(timer) };
  },
};
