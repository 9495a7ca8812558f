import { expect, onTestFinished, test, vi } from "vitest";
import { Activity } from "../../src/changes/activity";

test("what a command that outlives its turn seems to write is in doubt later on, and while the user runs one", () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const activity = new Activity();
  const doubtAfter = (ms) => {
    vi.advanceTimersByTime(ms);
    const now = { from: Date.now(), to: Date.now() };
    return activity.doubtAbout(activity.claim("/w/f", now), now);
  };
  activity.started("server", { threadId: "t", turnId: "1", command: "serve" }, Date.now());
  expect(doubtAfter(60_000)).toBeUndefined();
  activity.turnEnded("1");
  const ended = activity.userRuns();
  expect(doubtAfter(5000)).toBe("terminal");
  ended();
  expect([doubtAfter(5000), doubtAfter(30_000)]).toEqual([undefined, "late"]);

  activity.started("build", { threadId: "t", turnId: "2", command: "make" }, Date.now());
  expect(doubtAfter(5000)).toBeUndefined();
});
