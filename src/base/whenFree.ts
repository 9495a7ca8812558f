import { setTimeout as sleep } from "node:timers/promises";
import { errorCode } from "./errors";

const inUse = new Set(["EPERM", "EACCES", "EBUSY"]);

/** Retries a rename on Windows, where it fails while a virus scanner or another program has the file open. */
export async function whenFree(rename: () => Promise<void> | void, patienceMs = 1000): Promise<void> {
  const deadline = Date.now() + patienceMs;
  for (;;) {
    try {
      return await rename();
    } catch (error) {
      if (process.platform !== "win32" || !inUse.has(errorCode(error) ?? "") || Date.now() > deadline) {
        throw error;
      }
      await sleep(50);
    }
  }
}
