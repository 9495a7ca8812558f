import { createHash, randomUUID, subtle } from "node:crypto";
import * as fs from "node:fs";
import { readdir, readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import { whenFree } from "../base/whenFree";
import { yieldIfDue } from "./yieldIfDue";

/** Up to this size, synchronous work on a file takes about a millisecond. */
export const SMALL_FILE_BYTES = 256 * 1024;

export const EMPTY_HASH = createHash("sha256").digest("hex");

export interface Retention {
  /** Objects last used before this time are deleted. */
  since: number;
  /** The oldest of the remaining objects are deleted until the rest fit in this size. */
  maxBytes: number;
}

/** Stores file contents by their SHA-256. An object's modification time says when it was last used. */
export class Objects {
  constructor(private readonly dir: string) {}

  async put(bytes: Buffer): Promise<string> {
    const hash = await digest(bytes);
    const file = this.fileOf(hash);
    // Compare the size too, because a power cut can leave a stored copy empty.
    if (fs.statSync(file, { throwIfNoEntry: false })?.size === bytes.length && this.touch(hash)) return hash;
    const partial = `${file}.${randomUUID()}`;
    fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
    try {
      if (bytes.length > SMALL_FILE_BYTES) await writeFile(partial, bytes);
      else fs.writeFileSync(partial, bytes);
      await whenFree(() => fs.renameSync(partial, file));
    } catch (error) {
      fs.rmSync(partial, { force: true });
      throw error;
    }
    return hash;
  }

  async get(hash: string): Promise<Buffer> {
    const bytes = await readFile(this.fileOf(hash)).catch(() => undefined);
    if (bytes && (await digest(bytes)) === hash) return bytes;
    throw new Error("its copy in the checkpoint is missing or damaged");
  }

  /** Marks an object as needed now. False if it is gone. */
  touch(hash: string): boolean {
    try {
      const now = new Date();
      fs.utimesSync(this.fileOf(hash), now, now);
      return true;
    } catch {
      return false;
    }
  }

  /** Deletes old objects, except those in `keep`. Returns when the newest deleted one was last used. */
  async prune(keep: Set<string>, { since, maxBytes }: Retention): Promise<number> {
    const spare: { file: string; size: number; usedAt: number }[] = [];
    for (const prefix of await readdir(this.dir).catch(() => [])) {
      for (const name of await readdir(path.join(this.dir, prefix)).catch(() => [])) {
        await yieldIfDue();
        const file = path.join(this.dir, prefix, name);
        const stats = keep.has(name) ? undefined : fs.statSync(file, { throwIfNoEntry: false });
        if (stats) spare.push({ file, size: stats.size, usedAt: stats.mtimeMs });
      }
    }
    let bytes = 0;
    let newest = 0;
    for (const { file, size, usedAt } of spare.sort((a, b) => b.usedAt - a.usedAt)) {
      bytes += size;
      if (usedAt >= since && bytes <= maxBytes) continue;
      await yieldIfDue();
      // A turn in this or another VS Code window may have used the object since it was listed.
      if (fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs !== usedAt) continue;
      fs.rmSync(file, { force: true });
      newest = Math.max(newest, usedAt);
    }
    return newest;
  }

  private fileOf(hash: string): string {
    if (!/^[0-9a-f]{64}$/.test(hash)) throw new Error(`"${hash}" is not the name of a stored copy`);
    return path.join(this.dir, hash.slice(0, 2), hash);
  }
}

async function digest(bytes: Buffer): Promise<string> {
  if (bytes.length <= SMALL_FILE_BYTES) return createHash("sha256").update(bytes).digest("hex");
  return Buffer.from(await subtle.digest("SHA-256", bytes)).toString("hex");
}
