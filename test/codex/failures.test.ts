import { appendFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { copiesOf, failStream, httpError, run } from "../support/scriptedModel.mjs";
import { scriptedSandbox } from "../support/server";
import { openSession, startChat } from "../support/session";

const resetsAt = 2_000_000_000;
const spent = {
  "x-codex-primary-used-percent": "100",
  "x-codex-primary-window-minutes": "300",
  "x-codex-primary-reset-at": `${resetsAt}`,
};

test.each([
  [
    httpError(401, { message: "Expired" }),
    { title: "Your sign-in is no longer valid", remedies: ["signIn", "continue"] },
  ],
  [
    httpError(429, { type: "usage_limit_reached", resets_at: resetsAt }, spent),
    { resetsAt: resetsAt * 1000 },
  ],
  [
    failStream({ code: "context_length_exceeded", message: "Too long" }),
    { remedies: ["compact", "continueFresh"] },
  ],
  [httpError(500, { message: "Oops" }), { title: "The model's provider failed" }],
  [{ play: ({ response }) => response.destroy() }, { title: expect.stringContaining("could not reach") }],
])("a failed turn says what to do (%#)", async (reply, problem) => {
  const { chat, model } = await startChat();
  model.script(reply);
  expect(await chat.turn()).toMatchObject({ status: "failed", problem });
  expect(await chat.turn()).toMatchObject({ status: "done" });
});

test("with a broken config.toml nothing is sent until it is mended", async () => {
  const { chat, model, sandbox, session } = await startChat();
  const file = path.join(sandbox.codexHome, "config.toml");
  const sound = readFileSync(file, "utf8");
  appendFileSync(file, "\n= broken");
  await chat.send("Not so fast");
  expect(session.notices.all).toEqual([
    { blocking: true, cause: "configFile", text: expect.stringContaining("config.toml:") },
  ]);
  expect([chat.view.outbox[0].state, model.requests.length]).toEqual(["held", 0]);

  writeFileSync(file, sound);
  await chat.retry();
  await chat.idle();
  expect([session.notices.all, copiesOf(model.last, "Not so fast")]).toEqual([[], 1]);
});

test.runIf(process.platform === "linux")(
  "a sandbox that cannot start is explained, and its failures are not folded away",
  async () => {
    const { model, sandbox } = await scriptedSandbox();
    const refusing = `#!/bin/sh\n[ "$1" = --help ] && echo --argv0 --perms --as-pid-1 --ro-bind-fd && exit\necho "bwrap: No permissions to create a new namespace" >&2; exit 1`;
    writeFileSync(path.join(sandbox.home, "bwrap"), refusing, { mode: 0o755 });
    sandbox.env.PATH = [sandbox.home, sandbox.env.PATH].join(path.delimiter);
    const { session, show } = await openSession(sandbox);
    const chat = await show();
    model.script(run("ls"));
    await chat.turn();
    expect(session.notices.all).toMatchObject([
      { text: expect.stringMatching(/user namespaces.*Full access/) },
    ]);
    expect(chat.rowsOf("command")).toMatchObject([{ status: "failed", looks: undefined }]);
  },
);

test("a message to a deleted folder is held", async () => {
  const { chat, sandbox } = await startChat();
  rmSync(sandbox.workspace, { recursive: true });
  await chat.send("Hello?");
  expect(chat.view.outbox).toMatchObject([{ text: "Hello?", problem: expect.stringContaining("is gone") }]);
});
