import { existsSync } from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { expectGone, stubbornDescendants } from "../support/descendants";
import { openEditor } from "../support/editor.mjs";
import { descendantsOf } from "../support/processTable.mjs";
import { packCodex, startRegistry } from "../support/registry.mjs";
import { gate, say } from "../support/scriptedModel.mjs";

let registry, editor, descendants;
beforeAll(async () => {
  registry = await startRegistry(await packCodex());
  const withoutCodex = process.env.PATH.split(path.delimiter).filter(
    (dir) => !existsSync(path.join(dir, "codex")),
  );
  editor = await openEditor({
    // Over a WebSocket, Codex does not end by itself when its host does.
    settings: {
      "codexThreads.codexPath": undefined,
      "codexThreads.access": "full",
      "codexThreads.transport": "websocket",
    },
    env: { PATH: withoutCodex.join(path.delimiter), npm_config_registry: registry.url },
    prepare: (scripted) => (descendants = stubbornDescendants(scripted)),
  });
});
afterAll(async () => {
  registry?.close();
  await editor?.close();
});

const family = () => descendantsOf(editor.server.pid);
const codex = () => family().find(({ command }) => command.includes("/codex app-server"));

test('a user with no Codex gets to a first reply through "Install Codex", and nothing that it started survives a killed extension host', async () => {
  const chat = await editor.openChat();
  const install = chat.getByRole("button", { name: "Install Codex" });
  const { sendTarball } = registry;

  registry.sendTarball = (response) => response.end("damaged");
  await install.click();
  await chat.getByText("does not match its checksum").waitFor();

  const download = gate();
  registry.sendTarball = (response) => download.then(() => sendTarball(response));
  await install.click();
  await chat.getByRole("progressbar").waitFor();
  download.open();
  editor.model.script(say("Hello from the installed copy."));
  await editor.send("Hello");

  await chat.getByRole("log").getByText("Hello from the installed copy.").waitFor();
  expect(codex().command).toContain(path.join("globalStorage", "codex-threads.codex-threads", "codex"));

  const host = codex().parent;
  const pids = [...descendantsOf(host).map(({ pid }) => pid), ...(await descendants.pids())];

  process.kill(host, "SIGKILL");

  await expectGone(pids);
});
