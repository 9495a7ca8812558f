import { readFileSync, rmSync, statSync } from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { KEPT_RUNS, missedBecause } from "../../src/automation/schedules/rules";
import { scratchDir } from "../support/sandbox.mjs";
import { HOUR, MINUTE, planFor, scheduleWorld } from "../support/scheduleWorld";

const SEED = Number(process.env.SEED ?? 1);
const DAY = 24 * HOUR;

/** Mulberry32. */
function seeded(seed) {
  return () => {
    let t = (seed += 0x6d2b79f5);
    t = Math.imul(t ^ (t >>> 15), t | 1);
    t ^= t + Math.imul(t ^ (t >>> 7), t | 61);
    return ((t ^ (t >>> 14)) >>> 0) / 2 ** 32;
  };
}

/** Reads the zone's wall clock every half hour, without the library. A time that it passes or jumps over is due once. */
function dueByWallClock(from, to, zone, isDue) {
  const format = new Intl.DateTimeFormat("sv", { timeZone: zone, dateStyle: "short", timeStyle: "short" });
  const wallAt = (time) => Date.parse(`${format.format(time).replace(" ", "T")}Z`);
  const due = new Set();
  let reached = wallAt(from);
  for (let time = from; time <= to; time += 30 * MINUTE) {
    for (; reached < wallAt(time);) if (isDue(new Date((reached += 30 * MINUTE)))) due.add(time);
  }
  return [...due];
}

const at = (hours, minute) => (wall) =>
  hours(wall.getUTCHours(), wall.getUTCDay()) && wall.getUTCMinutes() === minute;

// Within this month the clocks go forward in Paris on 28 March, and back in Sydney on 4 April, both between 2 and 3.
const [START, END] = ["2027-03-10T00:00Z", "2027-04-10T00:00Z"].map(Date.parse);
const timings = {
  paris: ["30 2 * * *", "Europe/Paris", at((hour) => hour === 2, 30)],
  sydney: ["30 2 * * *", "Australia/Sydney", at((hour) => hour === 2, 30)],
  parisSteps: ["0 2-23/12 * * *", "Europe/Paris", at((hour) => hour % 12 === 2, 0)],
  sydneySteps: ["0 */2 * * 0", "Australia/Sydney", at((hour, day) => hour % 2 === 0 && day === 0, 0)],
  weekdays: ["0 9 * * 1-5", "America/New_York", at((hour, day) => hour === 9 && day % 6 > 0, 0)],
};

test("in a month over two windows, with kills, sleep and clock changes, each due time has one record and none runs twice", async () => {
  const dir = scratchDir();
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const random = seeded(SEED);
  const pick = (all) => all[Math.floor(random() * all.length)];
  const world = scheduleWorld(dir, START);
  const windows = [await world.open(), await world.open()];
  const ids = {};
  for (const [text, [cron, zone]] of Object.entries(timings)) {
    ids[text] = await windows[0].schedules.create(planFor({ text, cron, zone }));
  }

  /** Each record as it last was, also once it has made way for newer ones. */
  const records = Object.fromEntries(Object.keys(timings).map((text) => [text, new Map()]));
  const pauses = Object.fromEntries(Object.keys(timings).map((text) => [text, []]));
  const seen = new Set();
  const stored = () => JSON.parse(readFileSync(path.join(dir, "schedules.json"), "utf8")).data.schedules;
  async function look() {
    const schedules = stored();
    for (const [text, id] of Object.entries(ids)) {
      const { runs, paused } = schedules[id];
      for (const run of runs) records[text].set(run.id, run);
      expect(runs.filter(({ window }) => window).length).toBeLessThan(2);
      const window = windows.find(({ isUp }) => isUp);
      if (!paused || !window || random() < 0.8) continue;
      seen.add("pause");
      await window.schedules.resume(id).catch(() => undefined);
      if (!stored()[id].paused) pauses[text].push([paused.at, world.now]);
    }
  }

  async function byChance() {
    const [index, chance] = [pick([0, 1]), random()];
    const window = windows[index];
    if (!window.isUp) {
      if (chance < 0.15) windows[index] = await world.open();
    } else if (chance < 0.02) window.kill();
    else if (chance < 0.06) window.killAtWrite(pick(["before", "after"]));
    else if (chance < 0.07) await window.close();
    else if (chance < 0.075) world.sleep(pick([5, 14, 60]) * HOUR);
    else if (chance < 0.08) world.setClockBack(pick([1, 3, 26]) * HOUR);
    else if (chance < 0.1) await window.schedules.runNow(pick(Object.values(ids))).catch(() => undefined);
    for (const run of world.running()) {
      const next = random();
      if (next < 0.08) await run.report({ outcome: "waiting" }).catch(() => undefined);
      else if (next < 0.45) run.end({ outcome: pick(["nothing", "review", "review", "failed", "stopped"]) });
    }
  }
  async function live(until, act) {
    while (world.now < until) {
      await act?.();
      await world.pass(30 * MINUTE);
      await look();
    }
  }

  // The first week has every kind of trouble, whatever the seed and whichever window wins a race.
  world.sleep(2 * DAY);
  await live(START + 3 * DAY);
  for (const window of windows) window.kill();
  await live(START + 5 * DAY);
  windows.splice(0, 2, await world.open(), await world.open());
  await live(START + 7 * DAY, () => world.running().forEach((run) => run.end({ outcome: "failed" })));
  await live(END, byChance);
  world.sleep(world.latest - world.now);
  const last = await world.open();
  windows.splice(0, 2, last);
  await world.pass(0);
  await look();

  const reached = world.latest;
  for (const [text, [, zone, isDue]] of Object.entries(timings)) {
    const all = [...records[text].values()];
    const { paused } = last.schedules.all[ids[text]];
    const wasPaused = (time) =>
      pauses[text].some(([from, to]) => time > from && time <= to) || time > paused?.at;
    const times = dueByWallClock(START, reached, zone, isDue);
    const ofTimes = all.filter(({ cause }) => cause !== "user");
    const covers = ({ at, several }, time) => time >= (several?.from ?? at) && time <= at;
    const due = times.filter((time) => !wasPaused(time) || ofTimes.some(({ at }) => at === time));
    expect(due.length).toBeGreaterThan(10);
    expect(
      due.filter((time) => ofTimes.filter((run) => covers(run, time)).length !== 1),
      text,
    ).toEqual([]);
    expect(
      ofTimes.reduce((sum, { several }) => sum + (several?.count ?? 1), 0),
      text,
    ).toBe(due.length);

    const started = world.started.filter(({ plan }) => plan.text === text);
    const startedTimes = started.filter(({ run }) => run.cause !== "user").map(({ run }) => run.at);
    expect(startedTimes, text).toEqual([...new Set(startedTimes)]);
    expect(
      started.filter(({ wasRecorded, overlaps }) => !wasRecorded || overlaps),
      text,
    ).toEqual([]);
    // Only the latest time is caught up on.
    for (const { run, now } of started.filter(({ run }) => run.cause !== "user")) {
      expect(times.findLast((time) => time <= now)).toBe(run.at);
    }
    for (const run of all) {
      const start = started.find((each) => each.run.id === run.id);
      if (run.outcome === "missed") expect(start).toBeUndefined();
      else if (!start?.ending && !run.window) expect(run.detail).toMatch(/unknown/);
      else if (!run.window && !/unknown/.test(run.detail)) expect(run.outcome).toBe(start.ending.outcome);
      for (const each of [run.cause, run.outcome, run.detail?.match(/unknown/)?.[0] ?? run.detail]) {
        seen.add(each);
      }
    }
    expect(last.schedules.all[ids[text]].runs.length).toBeLessThanOrEqual(KEPT_RUNS);
  }
  expect(new Set(world.started.map(({ run }) => run.window)).size).toBeGreaterThan(5);
  expect(statSync(path.join(dir, "schedules.json")).size).toBeLessThan(40_000);
  expect(world.reports).toEqual([]);
  const { closed, asleep, running } = missedBecause;
  expect([...seen]).toEqual(expect.arrayContaining([closed, asleep, running, "unknown", "catchUp", "pause"]));
  await last.close();
});
