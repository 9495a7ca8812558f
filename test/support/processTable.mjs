import { execFileSync } from "node:child_process";

/** Every living process. Zombies are left out, since in a container they may never be collected. */
export function processTable() {
  const listing = execFileSync("ps", ["-axww", "-o", "pid=,ppid=,state=,time=,command="], {
    encoding: "utf8",
  });
  return listing
    .trim()
    .split("\n")
    .map((line) => line.trim().split(/\s+/))
    .filter(([, , state]) => !state.startsWith("Z"))
    .map(([pid, parent, , time, ...command]) => ({
      pid: Number(pid),
      parent: Number(parent),
      cpuSeconds: time.split(":").reduce((total, part) => total * 60 + Number(part), 0),
      command: command.join(" "),
    }));
}

export function descendantsOf(pid, table = processTable()) {
  return table
    .filter(({ parent }) => parent === pid)
    .flatMap((child) => [child, ...descendantsOf(child.pid, table)]);
}
