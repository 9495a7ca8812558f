import { appendFileSync, existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, onTestFinished } from "vitest";
import { processTable } from "./processTable.mjs";
import { run } from "./scriptedModel.mjs";

export const isAlive = (pid) => processTable().some((each) => each.pid === pid);

export async function expectGone(pids) {
  await expect.poll(() => pids.filter(isAlive), { timeout: 10_000 }).toEqual([]);
}

/**
 * Scripts a turn that leaves the hardest processes to end: an MCP server with a child, a daemon, and a
 * command that ignores signals. The thread needs full access, or their ids would be the sandbox's own.
 */
export function stubbornDescendants({ model, sandbox }) {
  const pidFile = path.join(sandbox.root, "pids");
  const args = [path.join(import.meta.dirname, "stubbornMcpServer.mjs"), pidFile];
  appendFileSync(
    path.join(sandbox.codexHome, "config.toml"),
    `[mcp_servers.stubborn]\ncommand = ${JSON.stringify(process.execPath)}\nargs = ${JSON.stringify(args)}\n`,
  );
  const daemon = `const c = child_process.spawn("sleep", ["300"], { detached: true, stdio: "ignore" }); c.unref(); c.pid + ""`;
  model.script(
    run(`'${process.execPath}' -p '${daemon}' >> '${pidFile}'`),
    run(`trap '' TERM HUP; echo $$ >> '${pidFile}'; sleep 300; true`, { yield_time_ms: 250, tty: true }),
  );

  const read = () =>
    existsSync(pidFile) ? readFileSync(pidFile, "utf8").trim().split("\n").map(Number) : [];
  return {
    /** Waits until all four are running. */
    async pids() {
      await expect.poll(() => read().filter(isAlive).length, { timeout: 60_000 }).toBeGreaterThanOrEqual(4);
      const pids = read();
      onTestFinished(() => pids.filter(isAlive).forEach((pid) => process.kill(pid, "SIGKILL")));
      return pids;
    },
  };
}
