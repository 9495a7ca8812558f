import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { connect, createServer } from "node:net";
import { expect, onTestFinished } from "vitest";
import { pinnedCodex } from "./sandbox.mjs";

/**
 * An app-server as a user would run it for `attach`: on a Unix socket if given a path, else on loopback
 * with a token, behind a relay whose links a test can cut.
 */
export async function userServer(sandbox, socketPath?) {
  const token = "token-of-the-users-own-server";
  const hash = createHash("sha256").update(token).digest("hex");
  const args = socketPath
    ? [`unix://${socketPath}`]
    : ["ws://127.0.0.1:0", "--ws-auth", "capability-token", "--ws-token-sha256", hash];
  const child = spawn(pinnedCodex(), ["app-server", "--listen", ...args], {
    cwd: sandbox.workspace,
    env: sandbox.env,
  });
  const exited = once(child, "exit");
  onTestFinished(async () => void (child.kill("SIGKILL"), await exited));
  let stderr = "";
  child.stderr.on("data", (text) => (stderr += text));

  if (socketPath) {
    await expect.poll(() => existsSync(socketPath)).toBe(true);
    return { child, url: `unix://${socketPath}` };
  }
  const port = () => /ws:\/\/127\.0\.0\.1:(\d+)/.exec(stderr)?.[1];
  await expect.poll(port).toBeDefined();
  return { child, token, ...(await relayTo(Number(port()))) };
}

async function relayTo(port) {
  const sockets = new Set();
  const link = { isDown: false, turnedAway: 0 };
  const relay = createServer((client) => {
    if (link.isDown) return void (link.turnedAway++, client.destroy());
    const server = connect(port, "127.0.0.1");
    for (const [from, to] of [
      [client, server],
      [server, client],
    ]) {
      sockets.add(from);
      from.on("error", () => to.destroy()).pipe(to);
    }
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  const cut = () => {
    link.isDown = true;
    for (const socket of sockets) socket.destroy();
  };
  onTestFinished(() => void (cut(), relay.close()));
  return {
    url: `ws://127.0.0.1:${relay.address().port}`,
    cut,
    mend: () => void (link.isDown = false),
    turnedAway: () => link.turnedAway,
  };
}
