import { spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import path from "node:path";
import { build } from "esbuild";
import { describe, expect, onTestFinished, test } from "vitest";
import { NoAnswer } from "../../../src/server/errors";
import { INCOMING } from "../../../src/server/framing";
import { expectGone, isAlive, stubbornDescendants } from "../../support/descendants";
import { fakeCodex } from "../../support/fakeCodex";
import { pinnedCodex } from "../../support/sandbox.mjs";
import { inputTexts, run } from "../../support/scriptedModel.mjs";
import { bareServer, recordingLog, scriptedSandbox, serverOptions } from "../../support/server";
import { completeTurn, startThread } from "../../support/turns";

const fullAccess = { sandbox: "danger-full-access", approvalPolicy: "never" };
const onUnix = describe.skipIf(process.platform === "win32");

onUnix.for(["stdio", "websocket"])("a %s child", (transport) => {
  async function withDescendants() {
    const scripted = await scriptedSandbox();
    const descendants = stubbornDescendants(scripted);
    const server = bareServer(scripted.sandbox, { settings: { transport } });
    const { connection } = await server.connect();
    const threadId = await startThread(connection, fullAccess);
    await completeTurn(connection, threadId, "Go");
    return { server, connection, threadId, pids: [server.pid, ...(await descendants.pids())] };
  }

  test("leaves nothing running once it is stopped", async () => {
    const { server, pids } = await withDescendants();

    await server.stop();

    expect(pids.filter(isAlive)).toEqual([]);
  });

  test("that is killed leaves nothing running, and comes back by itself", async () => {
    const { server, connection, threadId, pids } = await withDescendants();
    const statuses = [];
    server.onStatus((status) => statuses.push(status));
    const relinked = new Promise((resolve) => server.onLink(resolve));

    process.kill(server.pid, "SIGKILL");

    await expect(connection.request("account/read", {})).rejects.toThrow(NoAnswer);
    const next = await relinked;
    expect(pids.filter(isAlive)).toEqual([]);
    expect(statuses).toEqual([
      { state: "recovering", reason: expect.stringContaining("SIGKILL") },
      { state: "ready" },
    ]);
    await expect(
      next.connection.request("thread/resume", { threadId, excludeTurns: true }),
    ).resolves.toBeDefined();
  });

  test("leaves nothing running when its host is killed", async () => {
    const scripted = await scriptedSandbox();
    const descendants = stubbornDescendants(scripted);
    const options = serverOptions(scripted.sandbox, { transport });
    const outfile = path.join(scripted.sandbox.root, "host.cjs");
    const contents = `
      import { CodexServer } from "../../../src/server/server";
      import { completeTurn, startThread } from "../../support/turns";
      const server = new CodexServer({
        ...${JSON.stringify(options)},
        settings: () => (${JSON.stringify(options.settings())}),
        log: { debug() {}, info() {}, warn() {}, error() {} },
      });
      server.connect().then(async ({ connection }) => {
        await completeTurn(connection, await startThread(connection, ${JSON.stringify(fullAccess)}), "Go");
        console.log(String(server.pid));
      });`;
    // Minified like the package, because the reaper travels as its own source text.
    const stdin = { contents, resolveDir: import.meta.dirname };
    await build({ stdin, outfile, bundle: true, minify: true, platform: "node" });
    const host = spawn(process.execPath, [outfile], { stdio: ["ignore", "pipe", "inherit"] });
    onTestFinished(() => void host.kill("SIGKILL"));
    const pids = [Number(await once(host.stdout, "data")), ...(await descendants.pids())];
    expect(pids.every(isAlive)).toBe(true);

    host.kill("SIGKILL");

    await expectGone(pids);
  });

  test("is given up at the fifth crash, with the redacted end of stderr, until a restart", async () => {
    const { sandbox } = await scriptedSandbox();
    const body = `echo "panic: no use for $MY_API_KEY" >&2; printf 'last words' >&2; exit 101`;
    const settings = { transport, codexPath: fakeCodex(path.join(sandbox.root, "codex"), { body }) };
    const log = recordingLog();
    const server = bareServer(sandbox, {
      settings,
      log,
      env: { ...sandbox.env, MY_API_KEY: "made-up-value" },
    });
    const starts = () => log.lines.filter((line) => line.startsWith("Starting")).length;

    await expect(server.connect()).rejects.toThrow("code 101. It failed five times in three minutes.");
    await expect(server.connect()).rejects.toThrow("five times");

    expect(starts()).toBe(5);
    expect(server.status).toMatchObject({
      state: "failed",
      stderr: "panic: no use for [redacted]\nlast words\n",
    });
    expect(log.lines.join("\n")).not.toContain("made-up-value");
    settings.codexPath = pinnedCodex();
    await server.restart();
    expect(server.status.state).toBe("ready");
  });

  test("that hangs at its start can be stopped", async () => {
    const { sandbox } = await scriptedSandbox();
    const codexPath = fakeCodex(path.join(sandbox.root, "codex"), { body: "sleep 300" });
    const server = bareServer(sandbox, { settings: { transport, codexPath } });
    const refused = expect(server.connect()).rejects.toThrow("Codex was stopped.");
    await expect.poll(() => server.pid).toBeDefined();
    const { pid } = server;

    await server.stop();

    await refused;
    expect(isAlive(pid)).toBe(false);
    expect(server.status.state).toBe("stopped");
  });
});

onUnix("a child", () => {
  test("that sends a huge line of noise is heard all the same", async () => {
    const { sandbox } = await scriptedSandbox();
    const body = `head -c ${INCOMING.messageBytes * 2} /dev/zero; echo; exec "${pinnedCodex()}" "$@"`;
    const server = bareServer(sandbox, {
      settings: { codexPath: fakeCodex(path.join(sandbox.root, "codex"), { body }) },
    });

    const { connection } = await server.connect();

    await expect(connection.request("account/read", {})).resolves.toBeDefined();
  });

  test("does not pass the extension host's Electron switch on to commands", async () => {
    const { model, sandbox } = await scriptedSandbox();
    const env = { ...sandbox.env, ELECTRON_RUN_AS_NODE: "1" };
    const { connection } = await bareServer(sandbox, { env }).connect();
    model.script(run('echo "<$ELECTRON_RUN_AS_NODE>"'));

    await completeTurn(connection, await startThread(connection, fullAccess), "Go");

    expect(inputTexts(model.last).at(-1)).toContain("<>");
  });

  test("is not started again once the server is disposed", async () => {
    const server = bareServer((await scriptedSandbox()).sandbox);
    await server.connect();

    await server.dispose();

    await expect(server.connect()).rejects.toThrow("Codex was stopped.");
    await expect(server.restart()).rejects.toThrow("Codex was stopped.");
    expect(server.pid).toBeUndefined();
  });

  test("is not started in a folder that has gone, or while Codex is missing", async () => {
    const { sandbox } = await scriptedSandbox();
    const settings = { codexPath: path.join(sandbox.root, "nothing") };
    const server = bareServer(sandbox, { settings });

    await expect(server.connect()).rejects.toThrow("codexThreads.codexPath");
    expect(server.status.state).toBe("missing");
    settings.codexPath = pinnedCodex();
    await expect(server.connect()).rejects.toThrow("codexThreads.codexPath");
    await server.restart();
    rmSync(sandbox.workspace, { recursive: true });
    await expect(server.restart()).rejects.toThrow("The workspace folder cannot be opened");
  });
});
