import { execFile } from "node:child_process";
import { pinnedCodex } from "./sandbox.mjs";
import { bareServer } from "./server";
import { completeTurn, startThread } from "./turns";

export function codexExec(sandbox, cwd, ...args) {
  return new Promise((resolve, reject) => {
    const done = (error) => (error ? reject(error) : resolve(undefined));
    execFile(
      pinnedCodex(),
      ["exec", "--skip-git-repo-check", ...args],
      { cwd, env: sandbox.env },
      done,
    ).stdin.end();
  });
}

/** Another client's thread, with one turn for each text. */
export async function foreignThread(sandbox, params, ...texts) {
  const server = bareServer(sandbox);
  const { connection } = await server.connect();
  const threadId = await startThread(connection, { cwd: sandbox.workspace, ...params });
  for (const text of texts) await completeTurn(connection, threadId, text);
  await server.stop();
  return threadId;
}
