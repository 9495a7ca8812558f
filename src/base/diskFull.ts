import { constants } from "node:os";
import { errorCode } from "./errors";

/** The disk, or the user's share of it, has no room. */
export function isDiskFull(error: unknown): boolean {
  const code = errorCode(error);
  // Node has no name for EDQUOT, and reports only its number.
  const overQuota = error instanceof Error && "errno" in error && error.errno === -constants.errno.EDQUOT;
  return code === "ENOSPC" || code === "EDQUOT" || overQuota;
}

/** For a write whose change is kept in memory, and which must not stop a turn. Resolves with whether it was stored. */
export async function unlessDiskFull(write: Promise<unknown>): Promise<boolean> {
  try {
    await write;
    return true;
  } catch (error) {
    if (!isDiskFull(error)) throw error;
    return false;
  }
}
