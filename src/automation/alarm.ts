import type { Clock } from "../base/clock";
import type { Disposable } from "../base/emitter";

/** A timer does not count the time that the machine sleeps, so the clock is read again this often. */
const LOOK_EVERY_MS = 30_000;

/** Calls `task` once, as soon as the clock has reached `time`, unless the result is disposed first. */
export function alarm(clock: Clock, time: number, task: () => void): Disposable {
  const wait = (): Disposable =>
    clock.after(Math.max(0, Math.min(time - clock.now(), LOOK_EVERY_MS)), () => {
      if (clock.now() >= time) task();
      else timer = wait();
    });
  let timer = wait();
  return { dispose: () => timer.dispose() };
}
