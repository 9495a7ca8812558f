import { execFileSync } from "node:child_process";
import path from "node:path";
import { describe, expect, test } from "vitest";
import WebSocket from "ws";
import { CODEX_VERSION } from "../../../src/server/codex/version";
import { NoAnswer, RequestRefused } from "../../../src/server/errors";
import { MAX_OUTGOING_BYTES } from "../../../src/server/framing";
import { inputTexts, patch, runEscalated, say } from "../../support/scriptedModel.mjs";
import { bareServer, recordingLog, scriptedSandbox } from "../../support/server";
import { completeTurn, nextNotification, startThread, startTurn } from "../../support/turns";
import { userServer } from "../../support/userServer";

const attachTo = ({ url, token }) => ({
  settings: { transport: "attach", serverUrl: url },
  attachToken: async () => token,
});

const transports = {
  stdio: async () => ({}),
  websocket: async () => ({ settings: { transport: "websocket" } }),
  attach: async (sandbox) => attachTo(await userServer(sandbox)),
  "attach to a Unix socket": async (sandbox) =>
    attachTo(await userServer(sandbox, path.join(sandbox.root, "é s", "a.sock"))),
};
if (process.platform === "win32") delete transports["attach to a Unix socket"];

describe.for(Object.keys(transports))("%s", (name) => {
  async function linked(options = {}) {
    const { model, sandbox } = await scriptedSandbox();
    const server = bareServer(sandbox, { ...(await transports[name](sandbox)), ...options });
    const link = await server.connect();
    return { model, sandbox, server, link, connection: link.connection };
  }

  test("carries any text both ways, in order", async () => {
    const { model, sandbox, server, link, connection } = await linked();
    expect(link).toMatchObject({
      version: CODEX_VERSION,
      codexHome: sandbox.codexHome,
      attached: name.startsWith("attach"),
    });
    const parts = Array.from({ length: 2000 }, (_, index) => `${index} 語😀\u2028\u2029\r\n`);
    let streamed = "";
    server.onNotification(({ method, params }) => {
      if (method === "item/agentMessage/delta") streamed += params.delta;
    });
    model.script(say(parts));

    await completeTurn(connection, await startThread(connection), "a\u2028b\n😀 \\ud83d cut \ud83d");

    expect(inputTexts(model.last, "user").at(-1)).toBe("a\u2028b\n😀 \\ud83d cut \ufffd");
    expect(streamed).toBe(parts.join(""));
  });

  test("answers a request from Codex, and keeps working while it is open", async () => {
    const asked = [];
    const { model, connection } = await linked({
      async answer(request) {
        asked.push(request);
        await connection.request("thread/read", { threadId: request.params.threadId });
        return { decision: "accept" };
      },
    });
    const resolved = nextNotification(connection, "serverRequest/resolved");
    model.script(runEscalated("echo granted-$((6*7))"));

    await completeTurn(connection, await startThread(connection, { sandbox: "read-only" }), "Go");

    expect(asked).toMatchObject([{ id: (await resolved).requestId }]);
    expect(inputTexts(model.last).at(-1)).toContain("granted-42");
  });

  test("takes a message at the size limit, refuses a larger one, and carries on", async () => {
    const { connection } = await linked();
    const ofSize = (bytes) => connection.request("account/read", { padding: "x".repeat(bytes) });

    await expect(ofSize(MAX_OUTGOING_BYTES - 300)).resolves.toBeDefined();
    await expect(ofSize(MAX_OUTGOING_BYTES)).rejects.toThrow("more than the 64 MiB");
    await expect(connection.request("thread/read", { threadId: "none" })).rejects.toThrow(RequestRefused);
  });

  test("stops in order, and starts anew", async () => {
    const { server, connection } = await linked();
    const events = [];
    server.onStatus(({ state }) => events.push(state));
    server.onUnlink(() => events.push("unlink"));
    server.onLink(() => events.push("link"));

    const stopped = server.stop();
    const [next, same] = await Promise.all([server.connect(), server.connect(), stopped]);

    expect(events).toEqual(["unlink", "stopped", "starting", "link", "ready"]);
    expect(next).toBe(same);
    await expect(connection.request("account/read", {})).rejects.toThrow(NoAnswer);
    await expect(next.connection.request("account/read", {})).resolves.toBeDefined();
  });
});

test("a turn goes on when answering Codex throws", async () => {
  const { model, sandbox } = await scriptedSandbox();
  const { connection } = await bareServer(sandbox, {
    answer: () => Promise.reject(new Error("Oops")),
  }).connect();
  model.script(runEscalated("echo granted-$((6*7))"));

  const turn = await completeTurn(connection, await startThread(connection, { sandbox: "read-only" }), "Go");

  expect(turn.status).toBe("completed");
  expect(inputTexts(model.last).at(-1)).not.toContain("granted-42");
});

test("heavy notifications that we never read are not even sent", async () => {
  const { model, sandbox } = await scriptedSandbox();
  const { connection } = await bareServer(sandbox).connect();
  let wire = "";
  connection.transport.listen((text) => (wire += text));
  model.script(patch("*** Add File: a.txt", "+one"));

  await completeTurn(connection, await startThread(connection, { sandbox: "workspace-write" }), "Go");

  expect(wire).toContain('"type":"fileChange"');
  expect(wire).not.toContain("turn/diff/updated");
});

test("an API key goes to Codex and into no log", async () => {
  const { sandbox } = await scriptedSandbox({ needsSignIn: true });
  const log = recordingLog();
  const { connection } = await bareServer(sandbox, { log }).connect();

  await connection.request("account/login/start", { type: "apiKey", apiKey: "made-up-for-this-test" });

  expect(log.lines).toContain("Request account/login/start");
  expect(log.lines.join("\n")).not.toContain("made-up");
});

test.skipIf(process.platform === "win32")(
  "our WebSocket child wants a token that is shown nowhere",
  async () => {
    const { sandbox } = await scriptedSandbox();
    const log = recordingLog();
    const server = bareServer(sandbox, { log, settings: { transport: "websocket" } });
    await server.connect();
    const args = execFileSync("ps", ["-ww", "-o", "args=", "-p", String(server.pid)], { encoding: "utf8" });
    const logged = log.lines.join("\n");

    const refusal = (headers) =>
      new Promise((resolve) =>
        new WebSocket(/ws:\/\/[\d.:]+/.exec(logged)[0], { headers }).on("error", resolve),
      );

    expect(logged).not.toMatch(/[\da-f]{64}/);
    expect(await refusal({})).toMatchObject({ message: expect.stringContaining("401") });
    const [onlyHexInArgs, ...others] = args.match(/[\da-f]{64}/g);
    expect(others).toEqual([]);
    expect((await refusal({ authorization: `Bearer ${onlyHexInArgs}` })).message).toContain("401");
  },
);

describe("attach", () => {
  test("a dropped link is made again, and the open approval is asked again", async () => {
    const { model, sandbox } = await scriptedSandbox();
    const theirs = await userServer(sandbox);
    const asked = [];
    const server = bareServer(sandbox, {
      ...attachTo(theirs),
      answer: (request) => (asked.push(request) === 1 ? new Promise(() => {}) : { decision: "accept" }),
    });
    const first = await server.connect();
    const threadId = await startThread(first.connection, { sandbox: "read-only" });
    model.script(runEscalated("echo granted-$((6*7))"));
    await startTurn(first.connection, threadId, "Go");
    await expect.poll(() => asked).toHaveLength(1);

    theirs.cut();
    // More failed tries than a crashing child would get.
    await expect.poll(theirs.turnedAway).toBeGreaterThanOrEqual(5);
    expect(server.status.state).toBe("recovering");
    theirs.mend();
    const { connection } = await server.connect();
    const completed = nextNotification(server, "turn/completed");
    await connection.request("thread/resume", { threadId, excludeTurns: true });

    expect((await completed).turn.status).toBe("completed");
    expect(inputTexts(model.last).at(-1)).toContain("granted-42");
    await server.stop();
    expect(theirs.child).toMatchObject({ exitCode: null, signalCode: null });
  });

  test("a wrong token or an absent server fails at once, with the next step", async () => {
    const { sandbox } = await scriptedSandbox();
    const theirs = await userServer(sandbox);
    const server = bareServer(sandbox, attachTo({ url: theirs.url, token: "wrong" }));

    await expect(server.connect()).rejects.toThrow("refused the token");
    theirs.cut();
    await expect(server.restart()).rejects.toThrow("Start it, or check codexThreads.serverUrl.");
    expect(server.status.state).toBe("failed");
  });
});

describe("what our framing works around", () => {
  const request = (padding) => `{"id":"raw","method":"account/read","params":{"padding":"${padding}"}}`;

  test("Codex never answers a request with a lone surrogate", async () => {
    const { sandbox } = await scriptedSandbox();
    const log = recordingLog();
    const { connection } = await bareServer(sandbox, { log }).connect();
    let wire = "";
    connection.transport.listen((text) => (wire += text));

    connection.transport.send(request("\\ud83d"));

    await expect.poll(() => log.lines.join("\n")).toContain("Failed to deserialize");
    await connection.request("account/read", {});
    expect(wire).not.toContain('"raw"');
  });

  test("Codex drops a WebSocket link at a message past our limit", async () => {
    const { sandbox } = await scriptedSandbox();
    const { connection } = await bareServer(sandbox, { settings: { transport: "websocket" } }).connect();

    connection.transport.send(request("x".repeat(MAX_OUTGOING_BYTES)));

    expect(await connection.ended).toContain("dropped");
  });
});
