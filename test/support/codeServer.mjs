import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { onExit } from "signal-exit";
import { descendantsOf, processTable } from "./processTable.mjs";
import { until } from "./workbench.mjs";

/** Starts code-server on a free loopback port. Only tests go without a `password`. */
export async function startCodeServer([program, ...entry], { profile, env, extension, password, args = [] }) {
  const config = path.join(profile.dir, "code-server.yaml");
  const auth = password ? `auth: password\npassword: "${password}"\n` : "auth: none\n";
  writeFileSync(config, auth, { mode: 0o600 });
  const common = [...entry, "--config", config, ...profile.args];
  // These would override the password and the port, or hand the folder to an editor that is already open.
  const inherited = Object.entries(env).filter(
    ([name]) => !/^((HASHED_)?PASSWORD|PORT|VSCODE_.*)$/.test(name),
  );
  const options = { env: { ...Object.fromEntries(inherited), EXTENSIONS_GALLERY: "{}" } };

  if (extension) {
    await promisify(execFile)(program, [...common, "--force", "--install-extension", extension], options);
  }

  const switches = ["telemetry", "update-check", "getting-started-override", "proxy"];
  const child = spawn(
    program,
    [
      ...common,
      ...switches.map((name) => `--disable-${name}`),
      ...["--bind-addr", "127.0.0.1:0", "--ignore-last-opened", ...args],
    ],
    { ...options, detached: true, stdio: ["ignore", "pipe", "pipe"] },
  );
  const exited = once(child, "exit");
  const killGroup = () => {
    try {
      process.kill(-child.pid, "SIGKILL");
    } catch {
      // It has ended already.
    }
  };
  // In a group of its own it gets no Ctrl+C, and Node runs no exit handler when a signal ends it.
  const forget = onExit(killGroup);

  let output = "";
  const url = await new Promise((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding("utf8").on("data", (text) => {
        output = (output + text).slice(-20_000);
        const address = /listening on (http:\/\/127\.0\.0\.1:\d+)\//.exec(output);
        if (address) resolve(address[1]);
      });
    }
    exited.then(() => reject(new Error(`code-server ended before it listened:\n${output}`)), reject);
  });

  return {
    url,
    pid: child.pid,
    exited,
    /** Also waits for Codex, which would go on writing to a folder that is being removed. */
    async stop() {
      const family = new Set(descendantsOf(child.pid).map(({ pid }) => pid));
      forget();
      killGroup();
      await exited;
      await until(
        "the editor's processes to end",
        () => !processTable().some(({ pid }) => family.has(pid)),
        15_000,
      );
    },
  };
}
