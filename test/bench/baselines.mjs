import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { createInterface } from "node:readline";
import { pinnedCodex } from "../support/sandbox.mjs";

/** The least that a client of app-server can do: no schemas, no context, no checkpoint and no screen. */
export async function startBareClient({ workspace, env }) {
  const child = spawn(pinnedCodex(), ["app-server"], {
    cwd: workspace,
    env,
    stdio: ["pipe", "pipe", "ignore"],
  });
  const exited = once(child, "exit");
  const messages = new EventEmitter();
  createInterface({ input: child.stdout }).on("line", (line) => {
    const message = JSON.parse(line);
    messages.emit(message.method ?? message.id, message);
  });
  const next = async (name) => {
    const died = exited.then(() => Promise.reject(new Error("The bare client's Codex ended.")));
    return (await Promise.race([once(messages, name), died]))[0];
  };

  let lastId = 0;
  async function request(method, params) {
    const id = `request-${++lastId}`;
    child.stdin.write(`${JSON.stringify({ id, method, params })}\n`);
    const { result, error } = await next(id);
    if (error) throw new Error(`${method}: ${error.message}`);
    return result;
  }

  await request("initialize", { clientInfo: { name: "bare", version: "1.0.0" } });
  return {
    request,
    messages,
    async startThread() {
      const params = { cwd: workspace, sandbox: "workspace-write", approvalPolicy: "on-request" };
      return (await request("thread/start", params)).thread.id;
    },
    /** Resolves when the turn has ended, with the time at which it was sent. */
    async turn(threadId, text) {
      const sentAt = performance.now();
      const start = request("turn/start", { threadId, input: [{ type: "text", text }] });
      await Promise.all([start, next("turn/completed")]);
      return sentAt;
    },
    async close() {
      child.stdin.end();
      await exited;
    },
  };
}

/** Resolves when `codex exec` has ended, with the time at which it was started. */
export async function codexExec({ workspace, env }, text) {
  const startedAt = performance.now();
  const args = ["exec", "--skip-git-repo-check", "--sandbox", "workspace-write", text];
  const [status] = await once(spawn(pinnedCodex(), args, { cwd: workspace, env, stdio: "ignore" }), "exit");
  if (status !== 0) throw new Error(`codex exec ended with status ${status}.`);
  return startedAt;
}
