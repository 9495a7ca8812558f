/** A clock that runs like the real one, and that a test can also put forward. */
export function testClock() {
  let offset = 0;
  const timers = new Set();
  const clock = {
    now: () => Date.now() + offset,
    after(ms, task) {
      const dispose = () => (clearTimeout(handle), timers.delete(timer));
      const timer = { dueAt: clock.now() + ms, fire: () => dispose() && task() };
      const handle = setTimeout(timer.fire, ms).unref();
      timers.add(timer);
      return { dispose };
    },
    timersDueWithin: (ms) => [...timers].filter(({ dueAt }) => dueAt <= clock.now() + ms).length,
    /** Fires the timers that are due by then. Those that they set count from the new time. */
    advance(ms) {
      offset += ms;
      const due = [...timers].filter(({ dueAt }) => dueAt <= clock.now());
      for (const timer of due.sort((a, b) => a.dueAt - b.dueAt)) timer.fire();
    },
  };
  return clock;
}
