import { randomUUID } from "node:crypto";
import { rename, rm, stat, writeFile } from "node:fs/promises";
import { lock } from "proper-lockfile";
import { whenFree } from "./whenFree";

/** A lock is held for milliseconds, so one this old was left by a VS Code window that was killed. */
const STALE_LOCK_MS = 3000;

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

  const release = await lock(file, {
    lockfilePath,
    realpath: false,
    stale: STALE_LOCK_MS,
    retries: { retries: 100, minTimeout: 5, maxTimeout: 100 },
    onCompromised: () => undefined,
  });
  try {
    return await task();
  } finally {
    await release().catch(() => undefined);
  }
}
