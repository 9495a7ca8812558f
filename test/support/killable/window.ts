import { fork } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, utimesSync } from "node:fs";
import path from "node:path";
import { text } from "node:stream/consumers";
import { build } from "esbuild";
import { onTestFinished } from "vitest";

export class Killed extends Error {}

/** Writes the program of a killable window into a folder. */
export async function buildKillableWindow(dir) {
  const outfile = path.join(dir, "window.cjs");
  await build({
    entryPoints: [path.join(import.meta.dirname, "child.ts")],
    alias: { vitest: path.join(import.meta.dirname, "noVitest.ts") },
    define: { "import.meta.url": JSON.stringify(import.meta.url), "import.meta.dirname": '""' },
    ...{ outfile, bundle: true, platform: "node" },
  });
  return outfile;
}

/** Spares the next window the seconds that it takes a dead window's locks to count as stale. */
function ageLocks({ storage, home }) {
  const dirs = [storage, path.join(home, ".codex-threads", "worktrees", ".data")].filter(existsSync);
  for (const dir of dirs) {
    for (const name of readdirSync(dir, { recursive: true })) {
      if (name.endsWith(".lock")) utimesSync(path.join(dir, name), 0, 0);
    }
  }
}

/**
 * A window in a process of its own, which does the `actions`. Once it is dead they reject with `Killed`, whose message
 * is the step that it did not get to. With `isAlone`, no other window can hold a lock when it dies.
 */
export function startKillableWindow(program, sandbox, { isAlone = true } = {}) {
  const child = fork(program, [JSON.stringify(sandbox)], {
    stdio: ["ignore", "pipe", "inherit", "ipc"],
    execArgv: [],
    serialization: "advanced",
  });
  const ended = Promise.all([text(child.stdout), once(child, "exit")]);
  const death = ended.then(([step, [code, signal]]) => {
    if (signal === "SIGKILL" && isAlone) ageLocks(sandbox);
    return signal === "SIGKILL" ? new Killed(step) : new Error(`The window has ended with code ${code}.`);
  });
  const kill = () => (child.kill("SIGKILL"), ended);
  onTestFinished(kill);

  const [waiting, reports] = [new Map(), []];
  child.on("message", (reply) => waiting.get(reply.id)(reply));
  async function ask(request) {
    const id = waiting.size;
    const replied = new Promise((resolve) => waiting.set(id, resolve));
    child.send({ id, ...request }, () => undefined);
    const reply = await Promise.race([replied, death.then((error) => Promise.reject(error))]);
    if (reply.error) throw new Error(reply.error);
    reports.push(...reply.reports);
    return reply;
  }
  return {
    reports,
    kill: () => kill().then(() => death),
    do: async (name, ...args) => (await ask({ name, args })).result,
    /** Dies just before the action's step of this number. If it has fewer, resolves with its `result` and `steps`. */
    doUntil: (killAt, name, ...args) => ask({ name, args, killAt }),
    async close() {
      await ask({ name: "close" });
      child.disconnect();
      await ended;
    },
  };
}
