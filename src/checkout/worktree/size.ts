import { lstatSync } from "node:fs";
import { readdir } from "node:fs/promises";
import path from "node:path";

const BLOCK_BYTES = 512;

/** The space that all in a directory takes. No link is followed, and what cannot be read counts as nothing. */
export async function sizeOf(directory: string): Promise<number> {
  let bytes = 0;
  for (const entry of await readdir(directory, { withFileTypes: true }).catch(() => [])) {
    const file = path.join(directory, entry.name);
    if (entry.isDirectory()) bytes += await sizeOf(file);
    else bytes += (lstatSync(file, { throwIfNoEntry: false })?.blocks ?? 0) * BLOCK_BYTES;
  }
  return bytes;
}
