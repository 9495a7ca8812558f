import { readdirSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { timingsFor } from "../../src/automation/schedules/presets";
import { KEPT_RUNS, missedBecause } from "../../src/automation/schedules/rules";
import { timesAfter } from "../../src/automation/schedules/times";
import { verdictOn } from "../../src/automation/schedules/verdict";
import { earlierText, stateText, timingText, troubleText } from "../../src/automation/schedules/words";
import { cases, expectToCope } from "../support/fuzz";
import { scratchDir } from "../support/sandbox.mjs";
import { HOUR, MINUTE, planFor, scheduleWorld } from "../support/scheduleWorld";

const START = Date.parse("2027-01-04T08:30Z");
const iso = (time) => new Date(time).toISOString().slice(5, 16);

describe("times", () => {
  const inParis = (cron, from, count) =>
    timesAfter({ cron, zone: "Europe/Paris" }, Date.parse(from), count).map(iso);

  test.each(["30 2 * * *", "30 2,14 * * *", "30 */2 * * *", "30 * * * *"])(
    "%s is due once in the hour that spring skips, and once in the one that autumn repeats",
    (cron) => {
      expect(inParis(cron, "2027-03-28T00:45Z", 1)).toEqual(["03-28T01:00"]);
      const autumn = inParis(cron, "2027-10-30T23:45Z", 3);
      expect(autumn.filter((time) => time < "10-31T02:00")).toEqual(["10-31T00:30"]);
    },
  );

  test("the due times are those of a watcher of the zone's clock, who acts on each reading once", () => {
    const STEP = 15 * MINUTE;
    // Among them are changes at midnight, of half an hour and of two hours.
    const change = fc.constantFrom(
      ...["2027-03-28T01:00Z", "2027-10-31T01:00Z"].flatMap((at) => [
        ["Europe/Paris", at],
        ["Antarctica/Troll", at],
      ]),
      ...["2027-04-04T03:00Z", "2027-09-05T04:00Z"].map((at) => ["America/Santiago", at]),
      ...["2027-04-03T15:00Z", "2027-10-02T15:30Z"].flatMap((at) => [
        ["Australia/Lord_Howe", at],
        ["Pacific/Chatham", at],
      ]),
    );
    const some = (...values) => fc.subarray(values, { minLength: 1 });
    const fields = fc.tuple(some(0, 15, 30, 45), some(0, 1, 2, 3, 12, 23), some(0, 1, 6));
    const property = fc.property(
      change,
      fields,
      fc.integer({ min: -300, max: 180 }),
      ([zone, at], [minutes, hours, days], offset) => {
        const clock = new Intl.DateTimeFormat("sv", {
          timeZone: zone,
          dateStyle: "short",
          timeStyle: "short",
        });
        const readingAt = (time) => Date.parse(`${clock.format(time).replace(" ", "T")}Z`);
        const fits = (date) =>
          minutes.includes(date.getUTCMinutes()) &&
          hours.includes(date.getUTCHours()) &&
          days.includes(date.getUTCDay());
        const [first, from, until] = [-6 * HOUR, offset * MINUTE, 26 * HOUR].map((ms) => Date.parse(at) + ms);
        const expected = new Set();
        for (let time = first, seen = readingAt(first); time <= until; time += STEP) {
          for (const reading = readingAt(time); seen < reading;) {
            if (fits(new Date((seen += STEP))) && time > from) expected.add(time);
          }
        }

        const cron = `${minutes} ${hours} * * ${days}`;
        expect(timesAfter({ cron, zone }, from, 100, until).map(iso)).toEqual([...expected].map(iso));
      },
    );
    fc.assert(property, cases(40));
  });

  const cronsFor = (typed) => timingsFor(typed, "UTC", START).map(({ cron }) => cron);

  test("what is typed gives the presets at a time, those that it names, or a cron expression", () => {
    expect(cronsFor("")).toEqual(["0 9 * * *", "0 9 * * 1-5", "0 9 * * 1", "0 9 1 * *", "0 * * * *"]);
    expect(cronsFor("7:30")).toEqual(["30 7 * * *", "30 7 * * 1-5", "30 7 * * 1", "30 7 1 * *"]);
    expect(
      ["Fridays at 5pm", "12am every day", "weekdays", "hour", " */5  * * * * ", "@daily"].flatMap(cronsFor),
    ).toEqual([...["0 17 * * 5", "0 0 * * *", "0 9 * * 1-5", "0 * * * *", "*/5 * * * *", "@daily"]]);
    expect(timingsFor("0 9 * * MON-FRI/2 Asia/Tokyo", "UTC", START)).toEqual([
      { cron: "0 9 * * MON-FRI/2", zone: "Asia/Tokyo" },
    ]);
    expect(timingText({ cron: "30 7 * * 1-5", zone: "Pacific/Chatham" })).toMatch(
      /^Every weekday at 0?7.30.* \(Pacific\/Chatham\)$/,
    );
  });

  test.each([
    ["7:30", "30 7 * * 5", "Asia/Tokyo"],
    ["tuesday", "15 17 * * 2", "Asia/Tokyo"],
    ["every day 8am UTC", "0 8 * * *", "UTC"],
    ["15 17 * * 5", "15 17 * * 5", "Europe/Paris"],
  ])("an edit to “%s” changes no more than it names", (typed, cron, zone) => {
    const [first] = timingsFor(typed, "Europe/Paris", START, { cron: "15 17 * * 5", zone: "Asia/Tokyo" });
    expect(first).toEqual({ cron, zone });
  });

  test.each([
    ["* * * * *", "at least 5 minutes apart"],
    ["0,58 * * * *", "at least 5 minutes apart"],
    ["0 0 9 * * *", "Give five fields"],
    ["9", "Give five fields"],
    ["61 * * * *", "Invalid value for minute: 61"],
    ["0 0 31 2 *", "never comes"],
    ["@reboot", "not supported"],
    ["25:00", "not a time"],
    ["2027-01-05T10:00:00", "not a time"],
    ["soon", "not a time"],
    ["0am", "That is not a time"],
    ["7:30 Mars/Olympus", "Mars/Olympus is not a time zone"],
  ])("%s is refused", (typed, problem) => {
    expect(timingsFor(typed, "UTC", START).problem).toContain(problem);
  });

  test("any text gives a problem, or timings that have words and rising times", () => {
    const field = fc.constantFrom(
      "*",
      "0",
      "5",
      "1-5",
      "*/7",
      "?",
      "L",
      "1#2",
      "MON",
      "31",
      "7:30",
      "UTC",
      "-",
      "1,,2",
      "2W",
    );
    const typed = fc.oneof(
      fc.string(),
      fc.array(field, { minLength: 4, maxLength: 6 }).map((all) => all.join(" ")),
    );
    fc.assert(
      fc.property(typed, (text) => {
        const timings = timingsFor(text, "America/Santiago", START);
        if (timings.problem) return;
        const times = [START, ...timesAfter(timings[0], START, 3)];
        expect(times.every((time, at) => !at || time > times[at - 1])).toBe(true);
        expect(timingText(timings[0])).not.toBe("");
      }),
      cases(1000),
    );
  });

  test("no text stalls the reading of a schedule's times", () => {
    expectToCope((text) => timingsFor(text, "UTC", START), [..."1a/ :,*-", "pm", "at ", "day", " * * * *"]);
  });
});

describe("records", () => {
  async function start(choices) {
    const dir = scratchDir();
    onTestFinished(() => rmSync(dir, { recursive: true }));
    const world = scheduleWorld(dir, START);
    const window = await world.open();
    const id = choices && (await window.schedules.create(planFor(choices)));
    const records = ({ schedules } = window) =>
      schedules.all[id].runs.map(({ at, outcome, several, detail }) =>
        [iso(at), outcome, several?.count, detail].filter(Boolean).join(" "),
      );
    const end = (outcome, more) => (world.running()[0].end({ outcome, ...more }), world.settle());
    return { dir, world, window, schedules: window.schedules, id, records, end };
  }

  test("with nothing scheduled, or all paused, nothing is written and no timer is set", async () => {
    const { dir, world, schedules } = await start();
    expect([readdirSync(dir), world.timers.size]).toEqual([[], 0]);
    const id = await schedules.create(planFor());
    expect(world.timers.size).toBe(1);
    await schedules.pause(id);
    expect(world.timers.size).toBe(0);
    await schedules.resume(id);
    await schedules.delete(id);
    expect(world.timers.size).toBe(0);
  });

  test("a month without a window is one record and one catch-up", async () => {
    const { world, window, id, records } = await start({ cron: "0,30 * * * *" });
    await window.close();
    world.sleep(30 * 24 * HOUR + 10 * MINUTE);
    const next = await world.open();
    await world.pass(0);
    expect(records(next)).toEqual([`02-03T08:00 missed 1439 ${missedBecause.closed}`, "02-03T08:30 running"]);
    expect(world.started.map(({ run }) => run.cause)).toEqual(["catchUp"]);
    expect(troubleText(next.schedules.all[id], world.now)).toBe(`${(1439).toLocaleString()} runs missed`);
    await next.schedules.markSeen(id);
    expect(troubleText(next.schedules.all[id], world.now)).toBeUndefined();
  });

  test("a run that waits for the user keeps back the next, and Run Now in any window", async () => {
    const { world, schedules, id, records, end } = await start({});
    const other = await world.open();
    await world.pass(30 * MINUTE);
    await world.running()[0].report({ outcome: "waiting" });
    await world.pass(HOUR);
    expect([await schedules.runNow(id), await other.schedules.runNow(id)]).toEqual([false, false]);
    await end("review");
    const clicks = await Promise.all([schedules, schedules, other.schedules].map((each) => each.runNow(id)));
    expect(clicks.filter(Boolean).length).toBe(1);
    await world.settle();
    expect(records()).toEqual([
      "01-04T09:00 review",
      `01-04T10:00 missed ${missedBecause.waiting}`,
      "01-04T10:00 running",
    ]);
  });

  test("three failures in a row pause it, and the times of a pause are not caught up on", async () => {
    const { world, schedules, id, end } = await start({});
    const givenUp = [];
    schedules.onFailure((each) => givenUp.push(each.id));
    for (const outcome of ["failed", "failed", "nothing", "failed", "stopped", "failed", "failed"]) {
      expect(schedules.all[id].unseen).toBeUndefined();
      await world.pass(HOUR);
      await end(outcome, { announced: true });
    }
    expect([givenUp, troubleText(schedules.all[id], world.now)]).toEqual([[id], "Paused after 3 failures"]);
    await world.pass(5 * HOUR);
    await schedules.resume(id);
    expect([world.started.length, schedules.all[id].runs.length]).toEqual([7, 7]);
    await world.pass(HOUR);
    await end("failed");
    expect(schedules.all[id].paused).toBeUndefined();
  });

  test("a clock that is set back repeats no run, not through Edit or Resume either", async () => {
    const { world, schedules, id, records, end } = await start({});
    await world.pass(30 * MINUTE);
    await end("nothing");
    world.setClockBack(10 * MINUTE);
    await schedules.pause(id);
    await schedules.resume(id);
    await schedules.edit(id, planFor({ text: "Other words" }));
    await world.pass(10 * MINUTE);
    expect(records()).toEqual(["01-04T09:00 nothing"]);
  });

  test("after a clock that was far ahead, Edit brings the next time back", async () => {
    const { world, schedules, id, end } = await start({ cron: "0 9 * * *" });
    await world.pass(400 * 24 * HOUR);
    await end("nothing");
    world.setClockBack(400 * 24 * HOUR);
    expect(stateText(schedules.all[id], world.now)).toContain("2028");
    await schedules.edit(id, schedules.all[id].plan);
    await world.pass(30 * MINUTE);
    expect(world.running().map(({ run }) => iso(run.at))).toEqual(["01-04T09:00"]);
  });

  test("a run that cannot be recorded does not start", async () => {
    const { world, window, records } = await start({});
    window.refuses = true;
    await world.pass(30 * MINUTE);
    await world.pass(HOUR);
    expect(world.started).toEqual([]);
    window.refuses = false;
    await world.pass(MINUTE);
    expect(records()).toEqual([`01-04T09:00 missed ${missedBecause.unstored}`, "01-04T10:00 running"]);
  });

  test("a schedule of format 1 goes on where it was", async () => {
    const { dir, world, schedules } = await start();
    const plan = {
      text: "Tidy",
      cron: "0 9 * * *",
      zone: "Asia/Tokyo",
      inWorktree: false,
      options: { access: "ask" },
    };
    const runs = [{ id: "r", at: START - 8.5 * HOUR, cause: "time", outcome: "running", window: "gone" }];
    const data = { schedules: { s: { plan, runs, recordedUntil: runs[0].at, failures: 1 } } };
    writeFileSync(path.join(dir, "schedules.json"), JSON.stringify({ format: 1, data }));
    await schedules.refresh();
    await world.pass(15.5 * HOUR);
    expect(schedules.all.s).toMatchObject({ failures: 2, runs: [{ outcome: "failed" }, { cause: "time" }] });
    expect(world.started.map(({ run }) => iso(run.at))).toEqual(["01-05T00:00"]);
  });

  test("old records make way and are counted", async () => {
    const { world, schedules, id, end } = await start({});
    for (let count = 0; count < KEPT_RUNS + 2; count++) {
      await world.pass(HOUR);
      await end("nothing");
    }
    const schedule = schedules.all[id];
    expect([schedule.runs.length, earlierText(schedule)]).toEqual([
      KEPT_RUNS,
      "Before these: 2 nothing to report",
    ]);
  });
});

test.each([
  [{}, "nothing", undefined],
  [{ wantsAnswer: true }, "review", "Codex has answered"],
  [{ asks: true }, "review", "Codex has a question"],
  [{ commits: 1 }, "review", "1 commit"],
  [{ files: 2, hasCheck: true }, "review", "2 files changed, not checked"],
  [
    { files: 2, hasCheck: true, check: { command: "make", status: "passed" } },
    "review",
    "2 files changed, make passed",
  ],
  [{ files: 2, check: { command: "make", status: "timedOut" } }, "failed", "make ran out of time."],
  [{ files: 2, ending: "checkFailed" }, "failed", "Its check did not pass."],
  [{ files: 2, ending: "cutOff", problem: "Codex ended." }, "failed", "Codex ended."],
  [{ ending: "goalHalted" }, "failed", "Codex stopped short of its goal."],
  [{ ending: "disconnected" }, "failed", expect.stringContaining("unknown")],
  [{ files: 2, ending: "stopped" }, "stopped", undefined],
])("the facts %j come to %s", (facts, outcome, detail) => {
  expect(verdictOn({ ending: "finished", files: 0, commits: 0, ...facts })).toEqual({ outcome, detail });
});
