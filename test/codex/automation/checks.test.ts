import { existsSync, readFileSync, rmSync } from "node:fs";
import path from "node:path";
import { describe, expect, test, vi } from "vitest";
import { openAutomated } from "../../support/automation";
import { initRepository } from "../../support/changes";
import { drive, GATED, IS_FIXED, startChecked as start, write } from "../../support/checks";
import { writeFiles } from "../../support/sandbox.mjs";
import { failStream, gate, inputTexts, run, say, waitFor } from "../../support/scriptedModel.mjs";
import { killCodex } from "../../support/session";

const sent = (request) => inputTexts(request, "user").join("\n");

describe("the rounds", () => {
  test("a failure goes back as data until the exit code is 0, whatever the model says", async () => {
    const { model, chat, task, feet, endings, workspace, automation } = await start(IS_FIXED);
    model.script(...write("wrong"), ...write("fixed"));
    await task();

    expect(sent(model.requests[2])).toMatch(
      /<untrusted_\w+ [^]*expected fixed, got wrong\n\nExit code: 3\n<\/untrusted_/,
    );
    expect(model.requests).toHaveLength(4);
    expect(feet()).toMatchObject([
      { status: "failed", exitCode: 3, outdated: true, replaced: true },
      { status: "passed", exitCode: 0, outdated: false },
    ]);
    expect(chat.rowsOf("user").map(({ trigger }) => trigger?.label)).toEqual([
      undefined,
      "The check failed: round 1 of 5",
    ]);
    expect(endings).toEqual(["finished"]);
    expect(automation.checks.resultOf(chat.key).status).toBe("passed");

    await chat.thread.changes.undo({ turn: chat.rowsOf("turn")[1].turnId });
    expect(readFileSync(path.join(workspace, "a.txt"), "utf8")).toBe("wrong\n");
    await vi.waitFor(() => expect(feet()[1].outdated).toBe(true), 10_000);
  });

  test("they end at the setting's number, and out of sight the user hears of it once", async () => {
    const { model, chat, session, task, feet } = await start(IS_FIXED, {
      settings: { check: { rounds: 2 } },
    });
    const alerts = [];
    session.threads.onAlert(({ about }) => alerts.push(about));
    model.script(...write("one"), ...write("two"), ...write("three"));
    chat.hide();
    await task();

    expect(feet().map(({ gaveUp }) => gaveUp)).toEqual([undefined, undefined, "rounds"]);
    expect(model.requests).toHaveLength(6);
    expect(alerts).toEqual(["checkFailed"]);
    expect(session.threads.activity[chat.key]).toBe("unfinished");
  });

  test("a dev server's ignored log uses up no round", async () => {
    const { model, task, feet, workspace } = await start(IS_FIXED);
    const logThen = (line, reply) => () => (writeFiles(workspace, { "server.log": line }), reply);
    model.script(
      logThen("1", run("echo wrong > a.txt")),
      logThen("2", say("Fixed.")),
      // Written by the command, which to us is the same as by a server during it.
      logThen("3", run("echo 4 > server.log")),
      say("It is fine as it is."),
    );
    await task();

    expect(model.requests).toHaveLength(4);
    expect(feet()).toMatchObject([{ status: "failed" }, { status: "failed", gaveUp: "unchanged" }]);
  });

  test("a turn that changes nothing runs no check, and a round that changes nothing is the last", async () => {
    const { model, task, feet, endings, workspace, check, over } = await start(
      `echo >> runs.log; ${IS_FIXED}`,
    );
    await task("Just a question.");
    model.script(...write("wrong"), say("It is fine as it is."));
    await task();

    expect(readFileSync(path.join(workspace, "runs.log"), "utf8")).toBe("\n");
    expect(feet()).toMatchObject([
      undefined,
      { status: "failed" },
      { status: "failed", gaveUp: "unchanged" },
    ]);
    expect(endings).toEqual(["finished", "checkFailed"]);

    model.script(...write("fixed"));
    await Promise.all([check.fix(), check.fix()]);
    await over();
    expect(feet().slice(3)).toMatchObject([{ status: "passed" }]);
  });

  test("the user's message goes first, whether it was queued or is sent while the check runs", async () => {
    const { model, chat, begun, go, over, check } = await start(`${GATED}; ${IS_FIXED}`);
    const held = gate();
    model.script(
      run("echo wrong > a.txt"),
      [waitFor(held), say("Done.")],
      say("A"),
      say("B"),
      ...write("fixed"),
    );
    await chat.send("Fix it.");
    await chat.send("Queued.");
    held.open();
    await begun();
    expect(chat.thread.status.activity).toBe("running");
    const { finished } = chat.thread.submit({ text: "Meanwhile.", origin: "user" });
    await finished;
    go();
    await over();

    expect(chat.rowsOf("user").map(({ text, trigger }) => trigger?.kind ?? text)).toEqual([
      "Fix it.",
      "Queued.",
      "Meanwhile.",
      "check",
    ]);
    expect(check.view.latest.status).toBe("passed");
  });

  test("Stop ends the check's process, and nothing follows it or a later question", async () => {
    const { model, chat, begun, over, feet, endings, workspace, task } = await start(
      "echo begun; while :; do touch alive.log; sleep 0.02; done",
    );
    model.script(...write("wrong"));
    await chat.send("Fix it.");
    await begun();
    await expect(chat.thread.requireIdle()).rejects.toThrow("check is running");
    await chat.thread.stop();
    await over();
    await task("Why?");
    rmSync(path.join(workspace, "alive.log"), { force: true });
    await task("Really?");

    expect(existsSync(path.join(workspace, "alive.log"))).toBe(false);
    expect(feet()).toMatchObject([{ status: "stopped" }, undefined, undefined]);
    expect(endings).toEqual(["stopped", "finished", "finished"]);
  });

  test("what a failed turn changed is checked after the turn that completes its work", async () => {
    const first = await start(IS_FIXED);
    const failure = () => failStream({ code: "server_error", message: "No." });
    first.model.script(run("echo fixed > a.txt"), failure(), failure());
    await first.task();
    await first.task("Continue.");
    await first.close();
    const second = await openAutomated(first.sandbox);
    const { task, feet, endings } = drive(second, await second.show(first.chat.key));
    await task("Continue.");
    await task("Thanks.");

    expect(feet()).toMatchObject([undefined, undefined, { status: "passed" }, undefined]);
    expect([...first.endings, ...endings]).toEqual(["failed", "failed", "finished", "finished"]);
  });

  test("a goal is checked when its turns are over, and one that was paused gets no rounds", async () => {
    const { model, chat, over, feet, endings } = await start(IS_FIXED);
    const pausing = async () => (await chat.thread.goal.pause(), say("Still at it."));
    model.script(...write("wrong"), pausing);
    await chat.thread.goal.start({ objective: "Fix it.", tokenBudget: null }).finished;
    await over();

    expect(feet()).toMatchObject([undefined, { status: "failed" }]);
    expect(model.requests).toHaveLength(3);
    expect(endings).toEqual(["goalHalted"]);
  });

  test("a failure does not have Codex do again what the user undid while the check ran", async () => {
    const { model, chat, begun, go, over, endings } = await start(`${GATED}; ${IS_FIXED}`);
    model.script(...write("wrong"));
    await chat.send("Fix it.");
    await begun();
    await chat.thread.changes.undo("thread");
    go();
    await over();

    expect(model.requests).toHaveLength(2);
    expect(endings).toEqual(["checkFailed"]);
  });

  test("a check past its time limit is ended, and only the end of a long output is sent", async () => {
    const { model, task, feet } = await start("seq 200000; printf '\\033[31mlast wörds\\033[0m'; sleep 600", {
      settings: { check: { timeLimitMs: 1500 } },
    });
    model.script(...write("wrong"));
    await task();

    expect(feet()[0]).toMatchObject({ status: "timedOut" });
    const report = inputTexts(model.last, "user").find((text) => text.includes("200000\nlast wörds\n"));
    expect(report).toContain("(Earlier lines are left out.)");
    expect(report.length).toBeLessThan(21_000);
    expect(sent(model.last)).toContain("It was ended at its time limit.");
  });
});

describe("a result", () => {
  test("by hand, a double click runs once and a failure starts no turn", async () => {
    const { model, check, byHand, workspace } = await start("echo >> runs.log; exit 124");
    check.run();

    expect(await byHand()).toMatchObject({ status: "failed", exitCode: 124 });
    expect(readFileSync(path.join(workspace, "runs.log"), "utf8")).toBe("\n");
    expect(model.requests).toEqual([]);
    await expect(check.set("npm test\nand fix it")).rejects.toThrow("one line");
    await check.set(undefined);
    expect(check.view).toBeNull();
    expect(() => check.run()).toThrow("has no check");
  });

  test("is out of date after an edit, during the run too, but not for ignored files or its own report", async () => {
    const { check, byHand, begun, go, over, workspace, automation, clock, session } = await start(
      `${GATED}; touch report.xml`,
    );
    const afterWriting = async (files) => {
      writeFiles(workspace, files);
      automation.checks.freshness.filesMayDiffer();
      clock.advance(1000);
      await session.tasks.settled();
      return check.view.latest.outdated;
    };
    check.run();
    await begun();
    writeFiles(workspace, { "a.txt": "edited meanwhile\n" });
    go();
    await over();
    expect(check.view.latest).toMatchObject({ status: "passed", outdated: true });

    rmSync(path.join(workspace, "report.xml"));
    expect(await byHand()).toMatchObject({ status: "passed", outdated: false });
    expect(await afterWriting({ "server.log": "GET /", "a.txt": "edited meanwhile\n" })).toBe(false);
    expect(await afterWriting({ "src/new.txt": "" })).toBe(true);
  });

  test("survives a reload with its output, and an edit while the window was closed outdates it", async () => {
    const first = await start(IS_FIXED);
    first.model.script(...write("wrong"), ...write("fixed"));
    await first.task();
    await first.close();

    const second = await openAutomated(first.sandbox);
    const chat = await second.show(first.chat.key);
    const { feet, check } = drive(second, chat);
    await vi.waitFor(
      () => expect(feet()).toMatchObject([{ status: "failed" }, { status: "passed" }]),
      10_000,
    );
    second.clock.advance(1000);
    await second.session.tasks.settled();
    expect(check.view.latest.outdated).toBe(false);
    expect(chat.rowsOf("user")[1].trigger.kind).toBe("check");
    expect(await check.runner.report()).toContain("Exit code: 0");
    await second.close();

    writeFiles(first.workspace, { "a.txt": "broken again\n" });
    const third = await openAutomated(first.sandbox);
    await vi.waitFor(() => expect(third.automation.checks.resultOf(chat.key).outdated).toBe(true), 10_000);
    expect(third.session.server.status.state).toBe("stopped");
  });

  test("one that a crash or a reload cuts off says so, and sends nothing", async () => {
    const { model, sandbox, chat, session, check, begun, over, close } = await start(GATED);
    model.script(...write("wrong"));
    await chat.send("Fix it.");
    await begun();
    await killCodex(session);
    await over();
    expect(check.view.latest).toMatchObject({ status: "unfinished", problem: expect.any(String) });

    check.run();
    await begun();
    await close();
    const { automation } = await openAutomated(sandbox);
    expect(automation.checks.resultOf(chat.key)).toMatchObject({
      status: "unfinished",
      problem: "The window was reloaded or closed.",
    });
    expect(model.requests).toHaveLength(2);
  });
});

describe("the sandbox", () => {
  const PROBE =
    'touch own && echo wrote; echo "network:${CODEX_SANDBOX_NETWORK_DISABLED:-on} $FROM_TERMINAL"';
  const outputOf = async ({ byHand, check }) => (await byHand(), check.runner.report());
  const afterCommand = (report) => report.slice(report.indexOf("\n"));

  test("is the thread's, with the terminal's variables", async () => {
    const terminal = { user: { FROM_TERMINAL: "set" } };
    const window = await start(`touch ../outside; ${PROBE}`, { settings: { terminal } });
    const outside = path.join(window.sandbox.root, "outside");
    expect(await outputOf(window)).toContain("\nwrote\nnetwork:1 set\n");
    expect(existsSync(outside)).toBe(false);

    await window.chat.thread.setOptions({ access: "ask" });
    expect(afterCommand(await outputOf(window))).not.toContain("wrote");
    await window.chat.thread.setOptions({ access: "full" });
    await window.byHand();
    expect(existsSync(outside)).toBe(true);
  });

  test("in a worktree it runs there, and cannot write to the folder", async () => {
    const window = await start(PROBE, { tables: "[sandbox_workspace_write]\nnetwork_access = true" });
    const { session, workspace } = window;
    initRepository(workspace);
    expect(await outputOf(window)).toContain("\nwrote\nnetwork:on");

    const chat = await window.show(await session.worktrees.newThread());
    const inWorktree = drive(window, chat);
    await inWorktree.check.set(`touch there ${workspace}/here`);
    expect(await inWorktree.byHand()).toMatchObject({ status: "failed" });
    expect(existsSync(path.join(chat.thread.checkout.root, "there"))).toBe(true);
    expect(existsSync(path.join(workspace, "here"))).toBe(false);
  });

  test("a profile's denied paths hold, and it is refused where it would get more than the thread", async () => {
    const window = await start("cat a.txt", {
      config: 'default_permissions = "mine"',
      tables: `[permissions.mine]\nextends = ":workspace"\nfilesystem.":workspace_roots"."a.txt" = "deny"`,
    });
    expect(await outputOf(window)).toContain("Permission denied");

    await window.chat.thread.setOptions({ access: "ask" });
    expect(await window.byHand()).toMatchObject({
      status: "unfinished",
      problem: expect.stringContaining("cannot narrow your profile “mine”"),
    });
  });
});
