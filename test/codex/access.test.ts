import { existsSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { run, runEscalated, say } from "../support/scriptedModel.mjs";
import { startChat } from "../support/session";

const exists = (sandbox, ...names) => names.map((name) => existsSync(path.join(sandbox.workspace, name)));

test.each([
  ["auto", "", "workspace-write"],
  ["auto", 'sandbox_mode = "read-only"', "read-only"],
  ["ask", 'sandbox_mode = "danger-full-access"', "read-only"],
  ["full", "", "danger-full-access"],
])("access %s with config %j runs as %s", async (access, config, mode) => {
  const { chat, model, sandbox } = await startChat({ settings: { access }, config });
  model.script(run(`touch inside; touch '${sandbox.home}/outside'`));
  await chat.turn();
  expect(exists(sandbox, "inside", "../home/outside")).toEqual([
    mode !== "read-only",
    mode === "danger-full-access",
  ]);
  expect(chat.view.fullAccess).toBe(mode === "danger-full-access");
});

test("less access holds at once, though a running command keeps the thread from being reloaded", async () => {
  const { chat, model, sandbox } = await startChat({ settings: { access: "full" } });
  model.script(run("sleep 300", { yield_time_ms: 250 }), say("Started"), run("touch denied"));
  await chat.turn();
  await chat.until(() => chat.view.background.length);
  await chat.thread.setOptions({ access: "ask" });
  expect(chat.view.fullAccess).toBe(true);
  await chat.turn();
  expect([...exists(sandbox, "denied"), chat.view.fullAccess]).toEqual([false, false]);
  expect(await chat.thread.listCommands()).toHaveLength(1);
});

const autoReview = 'approvals_reviewer = "auto_review"';
const allowed = say(
  JSON.stringify({ risk_level: "low", user_authorization: "high", outcome: "allow", rationale: "Harmless" }),
);

test.each(["ask", "workspace"])(
  "with access %s the user is asked, whatever reviewer Codex would use",
  async (access) => {
    const { chat, model, sandbox } = await startChat({ settings: { access }, config: autoReview });
    model.script(runEscalated("touch ../home/outside"));
    await chat.send("Go");
    await chat.answer("Decline");
    await chat.idle();
    expect(exists(sandbox, "../home/outside")).toEqual([false]);
  },
);

test("with auto access Codex's own reviewer may answer, and the turn says what that let through", async () => {
  const { chat, model, sandbox } = await startChat({ settings: { access: "auto" }, config: autoReview });
  model.script(runEscalated("touch ../home/outside"), allowed);
  const { changes } = await chat.turn();
  expect(exists(sandbox, "../home/outside")).toEqual([true]);
  expect(chat.rowsOf("note").map(({ text }) => text)).toEqual([expect.stringContaining("Harmless")]);
  expect(changes.gaps).toEqual([expect.stringContaining("ran outside the sandbox")]);
});

test("a Codex on Windows that has no sandbox is offered one, and a failed set-up says why", async () => {
  const { session } = await startChat();
  const { windowsSandbox } = session;
  expect(windowsSandbox.state).toBe("ready");
  await windowsSandbox.check({ ...(await session.server.connect()), onWindows: true });
  expect(windowsSandbox.state).toBe("missing");
  await expect(windowsSandbox.setUp("unelevated")).rejects.toThrow(/could not set up its sandbox: .*Windows/);
  expect(windowsSandbox.state).toBe("missing");
});

test("a message that a command sends while Codex is signed out is held", async () => {
  const { chat, model, session } = await startChat({ needsSignIn: true });
  await expect.poll(() => session.account.signedOut).toBe(true);
  await chat.send("Go");
  expect(chat.view.outbox).toMatchObject([{ state: "held", problem: expect.stringContaining("Sign in") }]);
  expect(model.requests).toEqual([]);
});
