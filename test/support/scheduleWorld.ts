import { readFileSync } from "node:fs";
import path from "node:path";
import { Schedules } from "../../src/automation/schedules/schedules";
import { unlessAborted } from "../../src/base/abort";
import { Store } from "../../src/base/store";
import { Tasks } from "../../src/base/tasks";
import { gate } from "./scriptedModel.mjs";

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;

export const planFor = (choices) => ({
  ...{ text: "Look for flaky tests", skills: [], cron: "0 * * * *", zone: "UTC", inWorktree: true },
  options: { access: "workspace", profile: "standard" },
  ...choices,
});

/**
 * Windows on one real store, under a clock that moves only when told to. Their runs are stand-ins, which go on until
 * the test ends them.
 */
export function scheduleWorld(dir, start) {
  const windows = [];
  const timers = new Set();
  /** What timers go by. Unlike the wall clock, it stands still in sleep and is never set. */
  let uptime = 0;
  let writes = 0;
  const isAlive = async (id) => windows.some((window) => window.id === id && window.isUp);

  const world = {
    now: start,
    latest: start,
    /** Every run that a window has begun to carry out. */
    started: [],
    reports: [],
    timers,
    running: () => world.started.filter(({ window, ending }) => window.isUp && !ending),
    sleep: (ms) => void (world.now += ms),
    setClockBack: (ms) => void (world.now -= ms),

    /** Fires the due timers of all windows at once, so that they race for the store. */
    async pass(ms) {
      await world.settle();
      uptime += ms;
      world.now += ms;
      world.latest = Math.max(world.latest, world.now);
      for (let due; (due = [...timers].filter(({ at }) => at <= uptime)).length; await world.settle()) {
        for (const timer of due) if (timers.delete(timer)) timer.task();
      }
    },

    /** Waits until nothing is written any more. Each window hears of the others' writes, as from the editor's watcher. */
    async settle() {
      do {
        await new Promise(setImmediate);
        const before = writes;
        const behind = windows.filter((window) => window.heard !== writes || window.calls > 0);
        await Promise.all(behind.map((window) => window.schedules.refresh().catch(() => undefined)));
        for (const window of behind) window.heard = before;
      } while (windows.some(({ heard, calls }) => heard !== writes || calls > 0));
    },

    async open() {
      const window = { id: `window-${++writes}`, isUp: true, calls: 0, heard: writes, refuses: false };
      let diesAt;
      const leave = () => {
        window.isUp = false;
        for (const timer of timers) if (timer.window === window) timers.delete(timer);
        if (windows.includes(window)) windows.splice(windows.indexOf(window), 1);
      };
      const requireUp = () => {
        if (!window.isUp) throw new Error("The window has been killed.");
      };

      const store = new Store(dir, (problem) => world.reports.push(problem));
      const open = store.document.bind(store);
      store.document = (...args) => {
        const document = open(...args);
        const counted = (method, isWrite) => async (change) => {
          if (isWrite && diesAt === "before") leave();
          requireUp();
          if (isWrite && window.refuses) throw new Error("The disk refuses the write.");
          window.calls++;
          const result = await document[method](change).finally(() => window.calls--);
          if (isWrite) writes++;
          if (isWrite && diesAt === "after") leave();
          requireUp();
          return result;
        };
        const [update, updateOrKeep] = ["update", "updateOrKeep"].map((method) => counted(method, true));
        return { read: counted("read"), flush: counted("flush"), update, updateOrKeep };
      };

      const clock = {
        now: () => world.now,
        after(ms, task) {
          const timer = { window, task, at: uptime + ms };
          if (window.isUp) timers.add(timer);
          return { dispose: () => timers.delete(timer) };
        },
      };
      const run = (plan, run, report, signal) =>
        unlessAborted(signal, async () => {
          const ended = gate();
          const entry = {
            ...{ plan, run, report, window, now: world.now },
            wasRecorded: readFileSync(path.join(dir, "schedules.json"), "utf8").includes(run.id),
            overlaps: world.running().some((other) => other.plan.text === plan.text),
            end: (ending) => ended.open((entry.ending = ending)),
          };
          world.started.push(entry);
          return ended;
        });

      const schedules = new Schedules({
        ...{ store, clock, isAlive, changed: () => undefined },
        tasks: new Tasks({ warn: () => undefined, error: (message) => world.reports.push(message) }),
        runner: { run, withdraw: async () => false },
        presence: { id: window.id, announce: async () => undefined },
      });
      windows.push(window);
      await schedules.refresh();
      return Object.assign(window, {
        schedules,
        kill: leave,
        /** Has it die just "before" or "after" its next write. */
        killAtWrite: (moment) => void (diesAt = moment),
        close: () => schedules.dispose().then(leave, leave),
      });
    },
  };
  return world;
}
