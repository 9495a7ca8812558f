import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { grantedBy } from "../../../src/automation/schedules/access";
import { missedBecause } from "../../../src/automation/schedules/rules";
import { readOutbox } from "../../../src/threads";
import { openAutomated } from "../../support/automation";
import { initRepository } from "../../support/changes";
import { HOUR, planFor } from "../../support/scheduleWorld";
import {
  callFunction,
  copiesOf,
  gate,
  httpError,
  patch,
  run,
  runEscalated,
  say,
  waitFor,
} from "../../support/scriptedModel.mjs";
import { scriptedSandbox } from "../../support/server";
import { startWebhook } from "../../support/webhook";
import { textIn, worktreesInGit } from "../../support/worktrees";

const SKILL = ".agents/skills/tidy/SKILL.md";
const files = { "a.txt": "old\n", [SKILL]: "---\nname: tidy\ndescription: Tidies\n---\nSweep the floor.\n" };

async function start({ isRepository = true, settings, ...options } = {}) {
  const { model, sandbox } = await scriptedSandbox({ files, ...options });
  if (isRepository) initRepository(sandbox.workspace);
  return { model, sandbox, ...(await open(sandbox, { settings })) };
}

async function open(sandbox, options) {
  const window = await openAutomated(sandbox, options);
  const { schedules } = window.automation;
  const alerts = [];
  window.session.threads.unseen.onAlert(({ about }) => alerts.push(about));
  const lastRun = (id) => schedules.all[id].runs.at(-1);
  async function runNow(id) {
    expect(await schedules.runNow(id)).toBe(true);
    await schedules.settled();
    return lastRun(id);
  }
  return { ...window, schedules, alerts, lastRun, runNow };
}

/** Daily, and half a day away, so that no time comes by itself during a test. */
const create = (schedules, choices) =>
  schedules.create(planFor({ cron: `0 ${(new Date().getUTCHours() + 12) % 24} * * *`, ...choices }));

test("a due run is a new thread in a worktree, with what was fixed for it and no change to the folder's choices", async () => {
  const { model, sandbox, session, schedules, settings, clock, alerts, lastRun, show } = await start();
  const options = { model: "gpt-6-luna", effort: "low", access: "workspace", profile: "lean" };
  const id = await create(schedules, {
    name: "Nightly",
    text: "$tidy the repository",
    skills: ["tidy"],
    options,
  });
  expect(session.server.status.state).not.toBe("ready");
  Object.assign(settings, { access: "full", profile: "standard", autoTitle: true });
  await session.record.setModel({ model: "gpt-6-sol", effort: "high" });

  model.script(run(`echo new > a.txt; touch '${sandbox.home}/outside'`), say("Nothing changed, I promise."));
  clock.advance(24 * HOUR);
  await expect.poll(() => lastRun(id)?.outcome).toBe("review");
  const { thread: key, detail } = lastRun(id);
  expect([detail, alerts, session.threads.activity]).toEqual([
    "1 file changed",
    ["finished"],
    { [key]: "unread" },
  ]);
  expect(model.last).toMatchObject({ model: "gpt-6-luna", reasoning: { effort: "low" } });
  expect([copiesOf(model.last, "Sweep the floor."), model.requests.length, model.titleRequests]).toEqual([
    1,
    2,
    [],
  ]);
  expect([session.worktrees.of(key).site.root, sandbox.workspace].map((top) => textIn(top, "a.txt"))).toEqual(
    ["new\n", "old\n"],
  );
  expect(existsSync(path.join(sandbox.home, "outside"))).toBe(false);
  expect(session.record.value).toMatchObject({ model: "gpt-6-sol", effort: "high" });

  const chat = await show(key);
  expect(chat.view).toMatchObject({ title: "Nightly", options });
  expect(chat.rowsOf("user")).toMatchObject([
    { text: "$tidy the repository", trigger: { kind: "schedule" } },
  ]);
});

test("a run that changes nothing leaves no alert, worktree or command, and its answer can be read", async () => {
  const { model, sandbox, session, schedules, alerts, runNow, show } = await start();
  const id = await create(schedules);
  model.script(run("sleep 600", { yield_time_ms: 250 }), say("I fixed three bugs."));
  const { outcome, answer, thread: key } = await runNow(id);
  expect([outcome, answer, alerts, session.threads.activity]).toEqual([
    "nothing",
    "I fixed three bugs.",
    [],
    {},
  ]);
  expect([worktreesInGit(sandbox.workspace), session.worktrees.of(key).record.state]).toEqual([
    [],
    "planned",
  ]);
  expect([...(await session.list.titles())]).toEqual([]);

  await session.threads.use(key, (thread) => session.threads.close(thread));
  const chat = await show(key);
  await chat.until(() => chat.rowsOf("agent")[0]?.text === "I fixed three bugs.");
  await chat.thread.restore();
  model.script(run("echo new > a.txt"));
  await chat.turn("Do it, then");
  expect(textIn(chat.thread.checkout.root, "a.txt")).toBe("new\n");
  await session.threads.delete(chat.thread);
  await expect.poll(() => schedules.all[id].runs[0].thread).toBeUndefined();
});

test("the check's exit code decides, and without a repository the run says that it used the folder", async () => {
  const { model, sandbox, schedules, runNow } = await start({
    isRepository: false,
    settings: { check: { rounds: 1 } },
  });
  const id = await create(schedules, { check: "grep -q good a.txt" });
  model.script(run("echo bad > a.txt"), say("All tests pass."), say("They really do."));
  expect(await runNow(id)).toMatchObject({
    outcome: "failed",
    detail: "grep -q good a.txt failed with exit code 1.",
    noWorktree: expect.stringContaining("needs a Git repository"),
  });
  model.script(run("echo worse > a.txt"), say("Done"), run("echo good > a.txt"), say("It fails."));
  expect(await runNow(id)).toMatchObject({
    outcome: "review",
    detail: "1 file changed, grep -q good a.txt passed",
  });
  expect(textIn(sandbox.workspace, "a.txt")).toBe("good\n");
});

test("an approval waits for the user and keeps back the next time, and Stop ends a run", async () => {
  const { model, sandbox, session, schedules, clock, alerts, lastRun, show } = await start();
  const id = await create(schedules, { inWorktree: false });
  model.script(runEscalated("touch made"));
  expect(await Promise.all([schedules.runNow(id), schedules.runNow(id)])).toEqual([true, false]);
  await expect.poll(() => lastRun(id).outcome).toBe("waiting");
  const { thread: key } = lastRun(id);
  const other = await open(sandbox);
  expect([await other.schedules.runNow(id), other.lastRun(id).outcome]).toEqual([false, "waiting"]);
  clock.advance(24 * HOUR);
  await expect.poll(() => lastRun(id)).toMatchObject({ outcome: "missed", detail: missedBecause.waiting });
  expect([alerts, session.threads.activity]).toEqual([["request"], { [key]: "waiting" }]);

  await (await show(key)).thread.stop();
  await schedules.settled();
  expect([schedules.all[id].runs[0].outcome, model.requests.length]).toEqual(["stopped", 1]);
});

test("an error, a missing skill and wider access each fail with their reason, and then it is paused", async () => {
  const webhook = await startWebhook();
  const { model, sandbox, session, schedules, alerts, runNow } = await start({
    settings: { notificationAddress: webhook.address },
  });
  session.threads.unseen.setFocused(false);
  const options = { access: "auto", profile: "standard" };
  const granted = grantedBy(options, await session.readAccessRules());
  const id = await create(schedules, {
    text: "$tidy",
    skills: ["tidy"],
    options,
    granted,
    inWorktree: false,
  });
  model.script(httpError(400, { message: "That model is retired." }));
  expect(await runNow(id)).toMatchObject({
    outcome: "failed",
    detail: expect.stringContaining("is retired"),
  });
  expect([alerts, schedules.all[id].unseen]).toEqual([["failed"], undefined]);

  rmSync(path.join(sandbox.workspace, SKILL));
  expect((await runNow(id)).detail).toContain("The skill $tidy is gone");
  const config = path.join(sandbox.codexHome, "config.toml");
  writeFileSync(config, `sandbox_mode = "danger-full-access"\n${readFileSync(config, "utf8")}`);
  expect((await runNow(id)).detail).toContain("now gives other access");
  expect(schedules.all[id]).toMatchObject({ paused: { by: "failures" }, unseen: { failed: 2 } });
  expect(model.requests.length).toBe(1);
  await session.tasks.settled();
  expect(webhook.bodies().toSorted()).toEqual([
    "A schedule has failed 3 times in a row, and is paused: Unnamed schedule",
    "A scheduled run has failed: Unnamed schedule",
    "Codex ran into an error: Untitled thread",
  ]);
});

test("full access that only the repository's config gives is not taken, and the run says so", async () => {
  const { model, schedules, alerts, runNow } = await start({
    files: { ".codex/config.toml": 'sandbox_mode = "danger-full-access"\n' },
  });
  const id = await create(schedules, { options: { access: "auto", profile: "standard" }, inWorktree: false });
  expect(await runNow(id)).toMatchObject({
    outcome: "failed",
    detail: expect.stringContaining("gives full access"),
  });
  expect([alerts, model.requests]).toEqual([["failed"], []]);
});

test("the message of a run whose window went away before it was sent never goes, and nothing is left of it", async () => {
  const worktreeSetup = { command: "true", fromWorkspace: true };
  const { model, sandbox, session, schedules, alerts, lastRun, close } = await start({
    settings: { worktreeSetup },
  });
  const id = await create(schedules);
  await schedules.runNow(id);
  await expect.poll(() => lastRun(id).outcome).toBe("waiting");
  const { thread: key } = lastRun(id);
  const outbox = () => readOutbox(session.threadStore.thread(key));
  await close();
  expect([alerts, (await outbox()).length]).toEqual([["request"], 1]);

  const next = await open(sandbox);
  await expect
    .poll(() => next.lastRun(id))
    .toMatchObject({ outcome: "failed", detail: expect.stringContaining("unknown") });
  await next.schedules.settled();
  expect([await outbox(), next.lastRun(id).thread, next.schedules.all[id].unseen.failed]).toEqual([
    [],
    undefined,
    1,
  ]);
  expect([next.session.threads.activity, worktreesInGit(sandbox.workspace)]).toEqual([{}, []]);
  await (await next.show(key)).turn("Hello");
  expect(model.requests.map((request) => copiesOf(request, "flaky tests"))).toEqual([0]);
});

test("Stop before the message has gone ends the run", async () => {
  const worktreeSetup = { command: "true", fromWorkspace: true };
  const { model, session, schedules, lastRun } = await start({ settings: { worktreeSetup } });
  const id = await create(schedules);
  await schedules.runNow(id);
  await expect.poll(() => lastRun(id).outcome).toBe("waiting");
  await session.threads.use(lastRun(id).thread, (thread) => thread.stop());
  await schedules.settled();
  expect([lastRun(id).outcome, model.requests]).toEqual(["stopped", []]);
});

test("a run that is cut off in mid-turn keeps its thread, and a folder without schedules starts nothing", async () => {
  const { model, sandbox, session, schedules, clock, lastRun, close } = await start();
  expect([clock.timersDueWithin(Infinity), session.server.pid]).toEqual([0, undefined]);
  const id = await create(schedules, { inWorktree: false });
  model.script(patch("*** Add File: b.txt", "+new"), runEscalated("touch made"));
  await schedules.runNow(id);
  await expect.poll(() => lastRun(id).outcome).toBe("waiting");
  const { thread } = lastRun(id);
  await close();

  const next = await open(sandbox);
  await next.schedules.runDue();
  expect(next.schedules.all[id].runs).toMatchObject([{ thread, outcome: "failed" }]);
  expect([next.session.threads.activity, next.schedules.all[id].unseen]).toEqual([
    { [thread]: "unfinished" },
    undefined,
  ]);
  expect([model.requests.length, next.session.server.pid]).toEqual([2, undefined]);
});

test("a run is not over while a sub-agent that has outlived its turn is at work", async () => {
  const { model, session, schedules, lastRun } = await start({ isRepository: false });
  const id = await create(schedules);
  const parentEnded = gate();
  session.threads.onOpen((thread) =>
    thread.onEvent(({ type }) => type === "turnEnded" && parentEnded.open()),
  );
  const ofAgent = [[waitFor(parentEnded), run("echo new > a.txt")], say("Written")];
  model.script(
    callFunction("spawn_agent", { task_name: "slow", message: "Go" }, { namespace: "collaboration" }),
  );
  model.fallback = ({ client_metadata }) =>
    client_metadata["x-openai-subagent"] ? ofAgent.shift() : say("Done");
  await schedules.runNow(id);
  await schedules.settled();
  expect(lastRun(id)).toMatchObject({ outcome: "review", detail: "1 file changed" });
});
