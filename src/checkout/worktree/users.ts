import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { readdir, readFile, readlink, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { promisify } from "node:util";
import { makeFolder } from "../../base/atomicFile";
import { isInside } from "../../base/paths";
import { isAlive, type Presence } from "../../changes";
import { dataDirOf } from "./site";

const claimsOn = (top: string) => path.join(dataDirOf(top), "windows");

/** Tells other windows that this one uses a worktree, until the returned function is called or the window dies. */
export async function claim(top: string, window: Presence): Promise<() => Promise<void>> {
  const file = path.join(claimsOn(top), randomUUID());
  await Promise.all([window.announce(), makeFolder(claimsOn(top))]);
  await writeFile(file, window.id);
  return () => rm(file, { force: true });
}

export async function isOpenElsewhere(top: string, window: Presence): Promise<boolean> {
  for (const name of await readdir(claimsOn(top)).catch(() => [])) {
    const id = await readFile(path.join(claimsOn(top), name), "utf8").catch(() => "");
    if (id !== window.id && (await isAlive(id))) return true;
  }
  return false;
}

/**
 * The programs that have their working directory below one of these, or on Linux run from there. Windows lists none,
 * and refuses to rename such a directory instead.
 */
export async function programsIn(...directories: string[]): Promise<string[]> {
  const inside = await runningIn(directories);
  return [
    ...new Set(await Promise.all(inside.map(async ({ pid, name }) => `${await name()} (process ${pid})`))),
  ];
}

/** Ends the Git that a killed window has left checking files out there. */
export async function endGitIn(directory: string): Promise<void> {
  for (const { pid, name } of await runningIn([directory])) {
    try {
      if ((await name()) === "git") process.kill(Number(pid));
    } catch {
      // It has ended since it was listed.
    }
  }
}

async function runningIn(directories: string[]): Promise<Program[]> {
  const all =
    process.platform === "linux" ? await fromProc() : process.platform === "win32" ? [] : await fromLsof();
  return all.filter(({ place }) => directories.some((directory) => isInside(directory, place)));
}

interface Program {
  pid: string;
  place: string;
  name: () => Promise<string> | string;
}

async function fromProc(): Promise<Program[]> {
  const pids = (await readdir("/proc")).filter((name) => /^\d+$/.test(name));
  const links = pids.flatMap((pid) =>
    ["cwd", "exe"].map(async (link) => ({
      pid,
      place: await readlink(`/proc/${pid}/${link}`).catch(() => "/"),
      name: async () => (await readFile(`/proc/${pid}/comm`, "utf8").catch(() => "a program")).trim(),
    })),
  );
  return Promise.all(links);
}

async function fromLsof(): Promise<Program[]> {
  const { stdout } = await promisify(execFile)("lsof", ["-w", "-d", "cwd", "-F", "pcn"], {
    maxBuffer: Infinity,
  });
  return Array.from(
    stdout.matchAll(/^p(\d+)\nc(.*)\n(?:f.*\n)?n(.*)$/gm),
    ([, pid = "", name = "", place = "/"]) => ({
      pid,
      place,
      name: () => name,
    }),
  );
}
