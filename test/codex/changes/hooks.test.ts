import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import path from "node:path";
import { expect, test, vi } from "vitest";
import { scanQueue } from "../../../src/changes/attribution/scanQueue";
import { usualTrust } from "../../../src/server/hooks/config";
import { labels, tickingAll } from "../../support/changes";
import {
  callFunction,
  callTool,
  gate,
  inputTexts,
  patch,
  run,
  say,
  waitFor,
} from "../../support/scriptedModel.mjs";
import { scriptedSandbox } from "../../support/server";
import { askingMcpServer, openSession } from "../../support/session";
import { edit, startUndoChat } from "../../support/undoChat";

const hooksOff = "[features]\nhooks = false";
const withHooksOff = ({ codexHome }) => {
  const file = path.join(codexHome, "config.toml");
  writeFileSync(file, readFileSync(file, "utf8").replace("[features]", hooksOff));
};

const filesHolding = (dir, text) =>
  readdirSync(dir, { recursive: true }).filter((name) => {
    const file = path.join(dir, name);
    return statSync(file, { throwIfNoEntry: false })?.isFile() && readFileSync(file).includes(text);
  });

test("our hooks are trusted as they come, show nowhere, and keep their secret", async () => {
  const t = await startUndoChat({ tables: askingMcpServer });
  const { connection } = await t.session.server.connect();
  const requests = vi.spyOn(connection, "request");
  t.model.script(run("env; cat /proc/*/environ /proc/*/cmdline; echo x > f"));
  const { changes } = await t.chat.turn();
  expect([labels(changes.files), changes.gaps]).toEqual([["f"], []]);

  const loads = requests.mock.calls
    .filter(([method]) => method === "thread/start")
    .map(([, { config }]) => config);
  expect(loads).toHaveLength(1);
  const threadId = t.chat.thread.status.id;
  const { hooks } = (await connection.request("hooks/list", { threadId })).data[0];
  expect(Object.fromEntries(hooks.map(({ key, currentHash }) => [key, currentHash]))).toEqual(usualTrust);

  await t.session.hooks.refresh();
  expect([t.session.hooks.view, t.chat.rowsOf("note")]).toEqual([[], []]);
  expect(await t.session.mcpServers.list(threadId)).toMatchObject([{ name: "asker" }]);
  expect(JSON.stringify(t.model.requests)).not.toContain("codex_threads");
  expect(readFileSync(path.join(t.sandbox.codexHome, "config.toml"), "utf8")).not.toMatch(
    /hooks|codex_threads/,
  );

  const { url, http_headers: headers } = loads[0]["mcp_servers.codex_threads_checkpoints"];
  const secret = headers.Authorization.split(" ")[1];
  expect(JSON.stringify([t.model.requests, t.log.lines])).not.toContain(secret);
  expect(filesHolding(t.sandbox.root, secret)).toEqual([]);
  expect([new URL(url).hostname, (await fetch(url, { method: "POST", body: "{}" })).status]).toEqual([
    "127.0.0.1",
    403,
  ]);
});

test("a Codex that hashes our hooks differently is told its own hashes", async () => {
  const t = await startUndoChat();
  t.session.hookEndpoint.trust = Object.fromEntries(
    Object.keys(usualTrust).map((key) => [key, "sha256:other"]),
  );
  t.model.script(run("echo x > f"));
  expect((await t.chat.turn()).changes).toMatchObject({ fileCount: 1, gaps: [] });
});

test("the hooks do not go through the user's proxy", async () => {
  const { model, sandbox } = await scriptedSandbox();
  sandbox.env.HTTP_PROXY = model.url;
  model.script(run("echo x > f"));
  expect((await (await (await openSession(sandbox)).show()).turn()).changes).toMatchObject({
    fileCount: 1,
    gaps: [],
  });
});

test("an MCP tool is held too, and a sub-agent's work after the turn is that turn's", async () => {
  const t = await startUndoChat({ tables: askingMcpServer });
  const [spawn, ended] = [{ task_name: "helper", message: "Write" }, gate()];
  t.model.script(
    callTool("mcp__asker__publish", {}),
    callFunction("spawn_agent", spawn, { namespace: "collaboration" }),
  );
  const work = [[waitFor(ended), run("echo x > by-agent")]];
  t.model.fallback = (request) => (request.client_metadata["x-openai-subagent"] && work.pop()) || say("Done");
  await t.chat.send("Go.");
  await t.chat.answer("Approve");
  await t.chat.idle();
  const { turnId } = t.lastTurn();
  ended.open();
  await t.chat.until(() => t.changes.summary(turnId)?.fileCount);
  expect(t.changes.summary(turnId)).toMatchObject({ files: [{ label: "by-agent" }], unsure: [], gaps: [] });
});

test.each([
  ["off", "hooks are off", (t) => withHooksOff(t.sandbox)],
  [
    "unreachable",
    "could not reach",
    async (t) => {
      t.model.script(run("true"));
      await t.chat.turn();
      t.session.hookEndpoint.server.close().closeAllConnections();
    },
  ],
])(
  "with hooks %s the turn runs and says why, patches are covered, and the rest is unsure",
  async (_, why, breakHooks) => {
    const files = {
      ".gitignore": "build/\n",
      "a.txt": "1\r\n2\n3\n4\n5\n6\n7\n",
      "b.txt": "b\n",
      "c.txt": "c\n",
      "build/out.js": "old\n",
    };
    const t = await startUndoChat({ files });
    await breakHooks(t);
    const before = t.tree();
    t.model.script(
      patch(
        ...edit("a.txt", "2", "two"),
        ...edit("build/out.js", "old", "new"),
        "*** Add File: new.txt",
        "+x",
      ),
      patch(
        ...edit("a.txt", "two", "TWO"),
        "*** Delete File: c.txt",
        "*** Update File: b.txt",
        "*** Move to: moved.txt",
        "@@",
        "-b",
        "+B",
      ),
      run("echo 8 >> a.txt; echo x > command.txt"),
    );
    const { turnId: turn, changes } = await t.chat.turn();
    expect(labels(changes.files)).toEqual([
      "a.txt",
      "b.txt",
      "build/out.js",
      "c.txt",
      "moved.txt",
      "new.txt",
    ]);
    expect([labels(changes.unsure), changes.gaps]).toEqual([
      ["a.txt", "command.txt"],
      [expect.stringContaining(why)],
    ]);
    expect(t.chat.rowsOf("note")).toEqual([]);

    const { choices } = await t.changes.undo({ turn });
    await t.changes.undo({ turn }, { chosen: choices.filter(({ reason }) => !reason) });
    expect(t.read("a.txt")).toBe(`${files["a.txt"]}8\n`);
    expect(await tickingAll((options) => t.changes.undo({ turn }, options))).toMatchObject({
      status: "done",
    });
    expect(t.tree()).toEqual(before);
  },
);

test("a turn whose hooks fail before there is any checkpoint says so", async () => {
  const t = await startUndoChat();
  t.model.script(() => {
    t.session.hookEndpoint.server.close().closeAllConnections();
    t.session.checkout.changes.shared.storage.snapshots.trackers.clear();
    return run("echo x > f");
  });
  expect((await t.chat.turn()).changes.gaps).toContainEqual(expect.stringContaining("already at work"));
});

test("Send does not wait for the checkpoint, and the first tool does", async () => {
  const t = await startUndoChat({ files: { "a.txt": "1\n" } });
  const scanning = gate();
  void scanQueue.whenFree(() => scanning);
  t.model.script(run("echo 2 > a.txt"));
  await t.chat.send("Go.");
  await expect.poll(() => t.session.checkout.changes.shared.timeline.runs).toHaveLength(1);
  expect([inputTexts(t.model.last, "user").at(-1), t.read("a.txt")]).toEqual(["Go.", "1\n"]);
  scanning.open();
  await t.chat.idle();
  await t.changes.undo("thread");
  expect([t.chat.rowsOf("command")[0].status, t.read("a.txt")]).toEqual(["done", "1\n"]);
});
