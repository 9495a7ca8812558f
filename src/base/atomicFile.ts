import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, rename, rm, stat, writeFile } from "node:fs/promises";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { lock } from "proper-lockfile";
import { isDiskFull } from "./diskFull";
import { errorCode } from "./errors";
import { whenFree } from "./whenFree";

/** A lock is held for milliseconds, so one this old was left by a VS Code window that was killed. */
const STALE_LOCK_MS = 3000;
const LOCK_RETRIES = 100;

/** Makes a private folder, with those above it. Node's own `recursive` reports a full disk as ENOENT. */
export async function makeFolder(dir: string): Promise<void> {
  if (existsSync(dir)) return;
  if (path.dirname(dir) !== dir) await makeFolder(path.dirname(dir));
  await mkdir(dir, { mode: 0o700 }).catch((error: unknown) => {
    if (errorCode(error) !== "EEXIST") throw error;
  });
}

/** Replaces a file with all of the text, or throws and leaves it as it was. */
export async function replaceFile(file: string, text: string, mode?: number): Promise<void> {
  const partial = `${file}.${randomUUID()}`;
  try {
    await writeFile(partial, text, { flush: true, mode });
    await whenFree(() => rename(partial, file));
  } catch (error) {
    await rm(partial, { force: true });
    throw error;
  }
}

/** Runs `task` while no other VS Code window may change the file. */
export async function whileLocked<T>(file: string, task: () => Promise<T>): Promise<T> {
  const lockfilePath = `${file}.lock`;
  // After the clock is set back, a lock that was left behind would never look old enough to take over.
  const lockedAt = (await stat(lockfilePath).catch(() => undefined))?.mtimeMs ?? 0;
  if (lockedAt > Date.now() + STALE_LOCK_MS) await rm(lockfilePath, { recursive: true, force: true });

  const release = await takeLock(file, lockfilePath);
  try {
    return await task();
  } finally {
    await release().catch(() => undefined);
  }
}

/** The library's own retries would go on for ten seconds on a full disk too. */
async function takeLock(file: string, lockfilePath: string): Promise<() => Promise<void>> {
  const options = { lockfilePath, realpath: false, stale: STALE_LOCK_MS, onCompromised: () => undefined };
  for (let retries = 0; ; retries++) {
    try {
      return await lock(file, options);
    } catch (error) {
      if (isDiskFull(error) || retries === LOCK_RETRIES) throw error;
      await sleep(Math.min(5 * 2 ** retries, 100));
    }
  }
}
