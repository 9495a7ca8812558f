import { expect, test, vi } from "vitest";
import { openAutomated } from "../../support/automation";
import { writeFiles } from "../../support/sandbox.mjs";
import { scriptedSandbox } from "../../support/server";

const AT = Date.UTC(2100, 0, 1);
const WINDOW = "codex-threads-0000000000000000";
const plan = {
  ...{ text: "$tidy the notes", name: "Tidy", skills: ["tidy"], cron: "0 9 * * 1-5", zone: "Europe/Paris" },
  ...{ inWorktree: true, options: { model: "gpt-5.5", access: "workspace" }, check: "npm test" },
};
const runs = [
  {
    id: "missed-2",
    at: 2,
    several: { count: 2, from: 1 },
    cause: "time",
    outcome: "missed",
    detail: "Asleep.",
  },
  { id: "r", at: 3, cause: "catchUp", outcome: "review", thread: "t-2", answer: "Done." },
];
const schedule = {
  ...{ plan, runs, recordedUntil: 3, paused: { at: 4, by: "user" }, failures: 1 },
  ...{ earlier: { nothing: 40 }, unseen: { missed: 2, failed: 0 } },
};
const latest = {
  command: "npm test",
  turnId: "b",
  status: "failed",
  exitCode: 1,
  outdated: true,
  gaveUp: "rounds",
};
const earlier = { command: "npm test", turnId: "a", status: "timedOut", outdated: true };
const attachments = [{ id: "a", kind: "file", label: "a.txt", path: "/a.txt" }];
const wake = { id: "w", key: "t-1", text: "Look", attachments, writtenAt: 1, window: WINDOW };
const failure = { at: 5, text: "Codex has finished: Tidy", reason: "example.com answered with status 500." };

/** As format 1 wrote it. This must open unchanged for ever, so add to it and never edit it. */
const format1 = {
  "checks.json": { threads: { "t-1": { command: "npm test", latest, fingerprint: "f" } } },
  "threads/t-1/check.json": { earlier: [earlier], output: "Exit code: 1" },
  "wakes.json": { wakes: [{ ...wake, awaits: { kind: "time", at: AT }, dueAt: AT }] },
  "schedules.json": { schedules: { s: schedule } },
  "undelivered.json": { failures: [failure] },
};

test("checks, waiting messages, schedules and failed deliveries of format 1 open whole", async () => {
  const { sandbox } = await scriptedSandbox();
  const first = await openAutomated(sandbox);
  await first.close();
  const files = Object.entries(format1).map(([name, data]) => [name, JSON.stringify({ format: 1, data })]);
  writeFiles(first.session.store.dir, Object.fromEntries(files));

  const { automation, session, reports } = await openAutomated(sandbox);
  expect(automation.schedules.all).toEqual({ s: schedule });
  await session.threads.use("t-1", async (thread) => {
    expect(automation.view(thread)).toMatchObject({
      check: { command: "npm test", latest },
      wakes: [{ text: "Look", awaits: { kind: "time", at: AT }, chips: [{ label: "a.txt" }] }],
      undelivered: { ...failure, count: 1 },
    });
    const { runner } = automation.checks.of(thread);
    await vi.waitFor(() => expect(runner.resultAfter("a")).toEqual({ ...earlier, replaced: true }));
    expect(await runner.report()).toBe("Exit code: 1");
  });
  expect(reports).toEqual([]);
});
