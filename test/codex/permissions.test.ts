import { appendFileSync, existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, test, vi } from "vitest";
import { accessOptions } from "../../src/threads/access/options";
import { git } from "../support/changes";
import { canManageCodex, managedCodex, pinnedCodex } from "../support/sandbox.mjs";
import { copiesOf, patch, run, runEscalated, say } from "../support/scriptedModel.mjs";
import { bareServer, scriptedSandbox } from "../support/server";
import { openSession, startChat } from "../support/session";

const files = { ".env": "TOP-SECRET", "keys/a.pem": "PRIVATE-KEY", "open.txt": "PUBLIC-TEXT" };
const denying = {
  files,
  config: 'default_permissions = "mine"',
  tables: `
[permissions.base]
extends = ":workspace"
filesystem.":workspace_roots" = { ".env" = "deny", "**/*.pem" = "none" }
[permissions.mine]
extends = "base"
description = "My own"
filesystem."~" = "write"`,
};

/** Runs one turn that tries everything, and returns what worked. */
async function reach(chat, model, { workspace }) {
  const mark = `mark-${model.requests.length}`;
  model.script(
    run(`cat .env keys/a.pem open.txt | sed 's/-/${mark}/g'; touch ${mark} ../home/${mark} ../${mark}`),
  );
  await chat.turn();
  const read = ["TOP", "PRIVATE", "PUBLIC"].filter((word) => copiesOf(model.last, word + mark));
  const wrote = [".", "../home", ".."].filter((dir) => existsSync(path.join(workspace, dir, mark)));
  return { read, wrote };
}

const labels = (session) => accessOptions(session.checkout.config.rules).map(({ label }) => label);
const heldFor = (text) => [{ state: "held", problem: expect.stringContaining(text) }];
const addToConfig = ({ codexHome }, text) => appendFileSync(path.join(codexHome, "config.toml"), text);

async function startBackgroundCommand(chat, model) {
  model.script(run("sleep 300", { yield_time_ms: 250 }), say("Started"));
  await chat.turn();
  await chat.until(() => chat.view.background.length);
}

test.each(["idle", "running a command"])(
  "no mode drops a deny rule, in a thread that is %s",
  async (state) => {
    const { chat, model, sandbox } = await startChat(denying);
    if (state !== "idle") await startBackgroundCommand(chat, model);
    const writes = { ask: [], workspace: ["."], auto: [".", "../home"], full: [".", "../home", ".."] };
    for (const [access, wrote] of Object.entries(writes)) {
      await chat.thread.setOptions({ access });
      expect({ access, ...(await reach(chat, model, sandbox)) }).toEqual({ access, read: ["PUBLIC"], wrote });
      expect(chat.view.fullAccess).toBe(access === "full");
    }
    // While a command runs, Codex's sandbox keeps an empty `.git` of its own there.
    if (state === "idle") expect(existsSync(path.join(sandbox.workspace, ".git"))).toBe(false);
    expect(chat.view.background).toHaveLength(state === "idle" ? 0 : 1);
  },
);

test("a thread that ran in a mode still opens in plain Codex", async () => {
  const { chat, sandbox, close } = await startChat(denying);
  await chat.turn();
  await close();
  const { connection } = await bareServer(sandbox).connect();
  const reply = await connection.request("thread/resume", {
    threadId: chat.thread.status.id,
    excludeTurns: true,
  });
  expect(reply.sandbox.type).toBe("workspaceWrite");
});

test("a named profile can be chosen, and a mode takes its place again", async () => {
  const { chat, model, sandbox, session } = await startChat(denying);
  await chat.thread.setOptions({ access: "auto", permissions: "base" });
  expect(await reach(chat, model, sandbox)).toEqual({ read: ["PUBLIC"], wrote: ["."] });
  expect(labels(session)).toEqual(["Auto", "Ask first", "Workspace", "Full access", "base", "mine"]);
  await chat.thread.setOptions({ access: "ask" });
  expect((await reach(chat, model, sandbox)).wrote).toEqual([]);
});

test("a new deny rule holds from the next message, though a command is running", async () => {
  const { chat, model, sandbox } = await startChat(denying);
  await startBackgroundCommand(chat, model);
  addToConfig(sandbox, 'filesystem.":workspace_roots" = { "open.txt" = "deny" }');
  expect((await reach(chat, model, sandbox)).read).toEqual([]);
});

test("Full access can commit, though a deny rule keeps it in a sandbox", async () => {
  const { chat, model, sandbox } = await startChat({ ...denying, settings: { access: "full" } });
  git(sandbox.workspace, "init");
  model.script(run("git add open.txt"));
  await chat.turn();
  expect(readFileSync(path.join(sandbox.workspace, ".git/index"), "latin1")).toContain("open.txt");
});

test("under a profile that reads little, Ask first stays within it and asks before each write", async () => {
  const { chat, model, sandbox, session } = await startChat({
    settings: { access: "ask" },
    config: 'default_permissions = "narrow"',
    tables: `[permissions.narrow.filesystem]
":minimal" = "read"
":workspace_roots" = "write"
${JSON.stringify(path.dirname(pinnedCodex()))} = "read"`,
  });
  sandbox.write({ "../home/diary": "DEAR-DIARY" });
  model.script(
    run("touch made"),
    patch("*** Add File: made", "+text"),
    run("cat ../home/diary; touch approved"),
  );
  await chat.send("Go");
  for (const answer of ["Decline", "Decline", "Approve"]) await chat.answer(answer);
  await chat.idle();
  const made = ["made", "approved"].filter((name) => existsSync(path.join(sandbox.workspace, name)));
  expect([made, copiesOf(model.last, "DEAR-DIARY")]).toEqual([["approved"], 0]);
  expect(labels(session)).toEqual(["Auto", "Ask first", "Full access", "narrow"]);
});

test("Workspace heeds the config's [sandbox_workspace_write]", async () => {
  const { chat, model, sandbox } = await startChat({ files });
  addToConfig(sandbox, `[sandbox_workspace_write]\nwritable_roots = [${JSON.stringify(sandbox.home)}]`);
  expect((await reach(chat, model, sandbox)).wrote).toEqual([".", "../home"]);
});

test("going from Full access to Auto brings a granular approval policy back", async () => {
  const config =
    "approval_policy = { granular = { sandbox_approval = true, rules = true, mcp_elicitations = true } }";
  const { chat, model } = await startChat({ config, settings: { access: "full" } });
  await chat.turn();
  await chat.thread.setOptions({ access: "auto" });
  model.script(runEscalated("touch ../home/outside"));
  await chat.send("Go");
  expect((await chat.card()).command).toContain("touch");
});

test.each(["auto", "workspace"])("in an untrusted project, access %s asks before a write", async (access) => {
  const { model, sandbox } = await scriptedSandbox({ files: { "app/a.txt": "" } });
  git(sandbox.workspace, "init");
  addToConfig(sandbox, `[projects.${JSON.stringify(sandbox.workspace)}]\ntrust_level = "untrusted"`);
  const folder = path.join(sandbox.workspace, "app");
  const chat = await (await openSession(sandbox, { folder, settings: { access } })).show();
  model.script(run("touch made"));
  await chat.send("Go");
  await chat.answer("Decline");
  await chat.idle();
  expect(existsSync(path.join(folder, "made"))).toBe(false);
  expect(readFileSync(path.join(sandbox.codexHome, "config.toml"), "utf8")).not.toContain('"trusted"');
});

describe("a repository's own config, which Codex reads only once it trusts the folder", () => {
  const withMode = (mode) =>
    startChat({
      settings: { access: "auto" },
      files: { ...files, ".codex/config.toml": `sandbox_mode = "${mode}"` },
    });

  test("narrows the very first turn", async () => {
    const { chat, model, sandbox } = await withMode("read-only");
    expect((await reach(chat, model, sandbox)).wrote).toEqual([]);
  });

  test("gives full access only after the user has seen that", async () => {
    const { chat, model } = await withMode("danger-full-access");
    await chat.send("Go");
    expect([chat.view.outbox, chat.view.fullAccess]).toMatchObject([heldFor("gives full access"), true]);
    expect(model.requests).toEqual([]);
    await chat.retry();
    await chat.idle();
    expect(model.requests).toHaveLength(1);
  });

  test("holds every other message and review too, in any thread, until one is tried again", async () => {
    const { chat, model, sandbox, close } = await withMode("danger-full-access");
    for (const text of ["Go", "Go on"]) await chat.send(text);
    await expect(chat.thread.review({ type: "uncommittedChanges" })).rejects.toThrow("gives full access");
    await close();
    const reopen = () => openSession(sandbox, { settings: { access: "auto" } });
    const second = await reopen();
    const other = await second.show();
    await other.send("Go");
    expect([other.view.outbox, model.requests]).toMatchObject([heldFor("gives full access"), []]);

    await other.retry();
    await other.idle();
    await second.close();
    await (await (await reopen()).show(chat.key)).turn();
    expect(model.requests).toHaveLength(2);
  });
});

test("no turn starts when Codex grants more than was asked for", async () => {
  const { chat, model, session } = await startChat({ settings: { access: "ask" } });
  const { connection } = await session.server.connect();
  const request = connection.request.bind(connection);
  // As a policy would that we do not know of, this has Codex put another profile in place of ours.
  vi.spyOn(connection, "request").mockImplementation((method, params) =>
    request(method, params?.permissions ? { ...params, permissions: ":workspace" } : params),
  );
  await chat.send("Go");
  expect(chat.view.outbox).toMatchObject(heldFor("“:workspace”, which is more than “Ask first” allows"));
  await expect(chat.thread.review({ type: "uncommittedChanges" })).rejects.toThrow("more than");
  expect(model.requests).toEqual([]);
});

describe.runIf(canManageCodex())("under an organisation's policy", () => {
  async function startManaged(requirements, access, options = { files }) {
    const { model, sandbox } = await scriptedSandbox(options);
    const server = { codexPath: managedCodex(sandbox, requirements) };
    const { session, show } = await openSession(sandbox, { server, settings: { access } });
    return { model, sandbox, session, chat: await show() };
  }
  const listing = (usual) => `default_permissions = "${usual}"
allowed_permission_profiles = { corp = true, ":read-only" = true, ":workspace" = true }
[permissions.corp]
extends = ":workspace"
filesystem.":workspace_roots" = { ".env" = "deny" }`;

  test("Ask first writes nothing, and the picker has only what is allowed", async () => {
    const { chat, model, sandbox, session } = await startManaged(listing(":workspace"), "ask");
    expect((await reach(chat, model, sandbox)).wrote).toEqual([]);
    expect(labels(session)).toEqual(["Auto", "Ask first", "Workspace", "corp"]);
  });

  test("Ask first writes nothing, and keeps what the organisation's own profile denies", async () => {
    const { chat, model, sandbox } = await startManaged(listing("corp"), "ask");
    expect(await reach(chat, model, sandbox)).toEqual({ read: ["PRIVATE", "PUBLIC"], wrote: [] });
  });

  test("a mode that is ruled out holds the message, and Auto keeps the user's deny rules", async () => {
    const { chat, model, sandbox, session } = await startManaged(
      'allowed_sandbox_modes = ["read-only"]',
      "full",
      denying,
    );
    await chat.send("Go");
    expect(chat.view.outbox).toMatchObject(heldFor("“Full access” is not available"));
    expect(labels(session)).toEqual(["Auto", "Ask first"]);
    await chat.thread.queue.discard(chat.view.outbox[0].id);
    await chat.thread.setOptions({ access: "auto" });
    expect(await reach(chat, model, sandbox)).toEqual({ read: ["PUBLIC"], wrote: [] });
  });

  test("a setting that is overruled is named in plain words", async () => {
    const { chat, session } = await startManaged('allowed_sandbox_modes = ["read-only"]', "auto", {
      config: 'default_permissions = ":workspace"',
    });
    await chat.turn();
    const said = [...session.notices.all, ...chat.rowsOf("note")].map(({ text }) => text);
    expect([...new Set(said)]).toEqual([
      expect.stringMatching(
        /^Your organisation's policy overrules your Codex config: [^{]*requirements\.toml\)$/,
      ),
    ]);
  });
});
