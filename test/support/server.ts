import path from "node:path";
import { onTestFinished } from "vitest";
import { CodexServer } from "../../src/server/server";
import { createSandbox, pinnedCodex } from "./sandbox.mjs";
import { startScriptedModel } from "./scriptedModel.mjs";

export function recordingLog() {
  const lines = [];
  const add = (message) => void lines.push(message);
  return { lines, debug: add, info: add, warn: add, error: add };
}

/** A scripted model and a sandbox, both gone when the test ends. */
export async function scriptedSandbox(options = {}) {
  const model = await startScriptedModel();
  const sandbox = createSandbox(model, options);
  onTestFinished(() => {
    model.close();
    sandbox.remove();
  });
  return { model, sandbox };
}

export function serverOptions(sandbox, settings = {}) {
  return {
    folder: sandbox.workspace,
    installDir: path.join(sandbox.storage, "codex"),
    clientVersion: "0.0.0",
    env: sandbox.env,
    settings: () => ({ codexPath: pinnedCodex(), transport: "stdio", serverUrl: "", ...settings }),
    attachToken: async () => undefined,
    answer: async () => ({ decision: "decline" }),
    log: recordingLog(),
  };
}

/** The real Codex with no session above it. */
export function bareServer(sandbox, { settings, ...options } = {}) {
  const server = new CodexServer({ ...serverOptions(sandbox, settings), ...options });
  onTestFinished(() => server.stop());
  return server;
}
