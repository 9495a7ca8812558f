import { existsSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { gate, patch, runEscalated, say } from "../support/scriptedModel.mjs";
import { scriptedSandbox } from "../support/server";
import { openSession } from "../support/session";
import { userServer } from "../support/userServer";

async function attachable(access) {
  const { model, sandbox } = await scriptedSandbox();
  const remote = await userServer(sandbox);
  const attach = () =>
    openSession(sandbox, {
      server: { transport: "attach", serverUrl: remote.url },
      attachToken: remote.token,
      settings: { access },
    });
  return { model, sandbox, remote, attach };
}

test("attached, a turn survives a dropped link and a reload, and its approval is asked again", async () => {
  const { model, sandbox, remote, attach } = await attachable("ask");
  const first = await attach();
  const chat = await first.show();
  const rest = gate();
  model.script([say(["Before, ", rest, "during."]), patch("*** Add File: done", "+yes")], say("After."));
  await chat.send("Go");
  await chat.until(() => chat.rowsOf("agent")[0]?.text);
  remote.cut();
  await expect.poll(() => first.session.server.status.state).toBe("recovering");
  rest.open();
  remote.mend();
  await chat.card();
  await chat.until(() => chat.view.turn);
  await first.close();

  const again = await (await attach()).show(chat.key);
  expect(again.view.turn).not.toBeNull();
  expect((await again.card()).files).toMatchObject([{ label: "done", diff: "+yes" }]);
  await again.answer("Approve");
  await again.idle();
  expect(again.rows.map((row) => row.text ?? row.kind)).toEqual([
    "Go",
    "Before, during.",
    "fileChange",
    "After.",
    "turn",
  ]);
  expect(existsSync(path.join(sandbox.workspace, "done"))).toBe(true);
  expect(again.rows.at(-1).changes.files).toMatchObject([{ label: "done" }]);
  expect(remote.child.exitCode).toBeNull();
});

test("attached, what a turn writes after a reload can be undone, also by a command that waited for approval", async () => {
  const { model, sandbox, attach } = await attachable("workspace");
  const rest = gate();
  model.script([say(["Half", rest]), patch("*** Add File: patched", "+yes")], runEscalated("touch approved"));
  const first = await attach();
  const chat = await first.show();
  await chat.send("Go");
  await chat.until(() => chat.rowsOf("agent")[0]?.text);
  await first.close();

  const second = await attach();
  const again = await second.show(chat.key);
  await again.thread.changes.settled();
  rest.open();
  await again.card();
  await second.close();

  const last = await (await attach()).show(chat.key);
  await last.answer("Approve");
  await last.idle();
  const { turnId, changes } = last.rows.at(-1);
  expect(changes.files.map(({ label }) => label)).toEqual(["approved", "patched"]);
  expect(changes.gaps.join()).toContain("while this window was not connected");
  expect(changes.gaps.join()).not.toContain("is outside the workspace");
  await last.thread.changes.undo({ turn: turnId });
  expect(["approved", "patched"].filter((name) => existsSync(path.join(sandbox.workspace, name)))).toEqual(
    [],
  );
});

test("attached, the end of a turn that was missed is caught up, also when a message is sent first", async () => {
  const { model, remote, attach } = await attachable("workspace");
  const { session, show } = await attach();
  const chat = await show();
  const rest = gate();
  model.script(say(["Half", rest, " and the rest"]));
  await chat.send("One");
  await chat.until(() => chat.rowsOf("agent")[0]?.text);
  remote.cut();
  await expect.poll(() => session.server.status.state).toBe("recovering");
  rest.open();
  await expect.poll(remote.turnedAway).toBeGreaterThan(0);
  void chat.send("Two");
  remote.mend();
  await expect
    .poll(() => chat.rows.map((row) => row.text ?? row.kind))
    .toEqual(["One", "Half and the rest", "turn", "Two", "OK", "turn"]);
});
