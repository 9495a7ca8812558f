import { spawn } from "node:child_process";
import path from "node:path";

/** Identifies one Codex process and all of its descendants. */
export interface Family {
  rootPid: number;
  /** An environment variable that only this Codex and its descendants have. */
  mark: { name: string; value: string };
  /** A time at or just before the start of the root process, in epoch milliseconds. */
  since: number;
}

/**
 * Starts a watchdog process that kills Codex and its descendants when the watchdog's stdin closes. That
 * happens when we call the returned function, and also when we are killed. The promise resolves once they
 * have all ended.
 */
export function postReaper(family: Family): () => Promise<void> {
  const node = ["-e", `(${reap.toString()})(require, ${JSON.stringify(family)})`];
  // Wait in a shell, which takes a fortieth of Node's memory. If Node then fails to run, say because the
  // editor's files are gone, the shell kills the process group itself.
  const inShell = [
    "-c",
    `read _; "$0" "$@" || kill -s KILL -- -${family.rootPid}`,
    process.execPath,
    ...node,
  ];
  const [program, args] = process.platform === "win32" ? [process.execPath, node] : ["/bin/sh", inShell];
  const reaper = spawn(program, args, {
    cwd: path.parse(process.execPath).root,
    // In the desktop editor `execPath` is Electron, which this turns into plain Node.
    env: { ...process.env, ELECTRON_RUN_AS_NODE: "1", NODE_OPTIONS: undefined },
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
    windowsHide: true,
  });
  const done = new Promise<void>((resolve) => reaper.on("exit", resolve).on("error", () => resolve()));
  return () => {
    reaper.stdin.destroy();
    return done;
  };
}

/**
 * The watchdog's whole program. It is passed to Node as source text, so it may use nothing outside its body.
 */
function reap(load: NodeJS.Require, { rootPid, mark, since }: Family): void {
  const fs = load("node:fs") as typeof import("node:fs");
  const { execFileSync } = load("node:child_process") as typeof import("node:child_process");
  const marked = `${mark.name}=${mark.value}`;

  /** `ours` marks a process that is known to belong to this Codex even if its parent has died. */
  type Row = { pid: number; parent: number; ours: boolean };

  const linesOf = (program: string, args: string[]) =>
    execFileSync(program, args, { encoding: "utf8", maxBuffer: Infinity, windowsHide: true }).split("\n");

  // Check both: commands keep Codex's environment but leave its session, and MCP servers do the opposite.
  const linuxTable = () => {
    const read = (pid: string, name: string) => {
      try {
        return fs.readFileSync(`/proc/${pid}/${name}`, "latin1");
      } catch {
        return "";
      }
    };
    return fs.readdirSync("/proc").flatMap((pid): Row[] => {
      const stat = /^\d+$/.test(pid) ? read(pid, "stat") : "";
      const [state, parent, , session] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
      if (!state || state === "Z") return [];
      const ours = Number(session) === rootPid || read(pid, "environ").includes(marked);
      return [{ pid: Number(pid), parent: Number(parent), ours }];
    });
  };

  const unixTable = () =>
    linesOf("/bin/ps", ["-axEww", "-o", "pid=,ppid=,pgid=,state=,command="]).flatMap((line): Row[] => {
      const [pid, parent, group, state] = line.trim().split(/\s+/, 4);
      if (!state || state.startsWith("Z")) return [];
      const ours = Number(group) === rootPid || line.includes(marked);
      return [{ pid: Number(pid), parent: Number(parent), ours }];
    });

  // Windows keeps a dead parent's id and reuses ids, so processes older than Codex are left out.
  const windowsTable = () =>
    linesOf(`${process.env.SystemRoot ?? "C:\\Windows"}\\System32\\WindowsPowerShell\\v1.0\\powershell.exe`, [
      "-NoProfile",
      "-Command",
      "Get-CimInstance Win32_Process | Where-Object CreationDate | ForEach-Object { '{0} {1} {2}' -f " +
        "$_.ProcessId, $_.ParentProcessId, $_.CreationDate.ToFileTimeUtc() }",
    ]).flatMap((line): Row[] => {
      const [pid = 0, parent = 0, fileTime = 0] = line.split(" ").map(Number);
      const created = fileTime / 10_000 + Date.UTC(1601, 0);
      return created >= since ? [{ pid, parent, ours: pid === rootPid || parent === rootPid }] : [];
    });

  const table =
    process.platform === "linux" ? linuxTable : process.platform === "win32" ? windowsTable : unixTable;

  let family = new Set<number>();
  const survey = () => {
    const rows = table();
    family = new Set(rows.filter(({ pid, ours }) => ours || family.has(pid)).map(({ pid }) => pid));
    // Iterating a set also visits what is added on the way.
    for (const member of family) for (const { pid, parent } of rows) if (parent === member) family.add(pid);
  };

  const end = async (signal: NodeJS.Signals, isTarget: (pid: number) => boolean, graceMs: number) => {
    const signalled = new Set<number>();
    const deadline = Date.now() + graceMs;
    while ([...family].some(isTarget) && Date.now() < deadline) {
      for (const pid of family) {
        if (!isTarget(pid) || signalled.has(pid)) continue;
        signalled.add(pid);
        try {
          process.kill(pid, signal);
        } catch {
          // The process has ended since it was listed.
        }
      }
      await new Promise((resolve) => setTimeout(resolve, 40));
      survey();
    }
  };

  const endFamily = async () => {
    survey();
    // Codex goes first, so that it can store its threads and does not react to the end of its children.
    await end("SIGTERM", (pid) => pid === rootPid, 1000);
    await end("SIGTERM", () => true, 1500);
    await end("SIGKILL", () => true, 3000);
  };
  process.stdin.resume().on("end", () => void endFamily());
}
