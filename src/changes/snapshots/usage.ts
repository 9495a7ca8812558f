import { readdir } from "node:fs/promises";
import path from "node:path";
import { statOf } from "../../base/files";
import { yieldIfDue } from "./yieldIfDue";

interface StoredObject {
  file: string;
  name: string;
  size: number;
  storedAt: number;
}

/** All files in a store of objects, those that a crash left half written too. */
export async function listObjects(dir: string): Promise<StoredObject[]> {
  const objects: StoredObject[] = [];
  for (const prefix of await readdir(dir).catch(() => [])) {
    for (const name of await readdir(path.join(dir, prefix)).catch(() => [])) {
      await yieldIfDue();
      const file = path.join(dir, prefix, name);
      const stats = statOf(file);
      if (stats) objects.push({ file, name, size: stats.size, storedAt: stats.mtimeMs });
    }
  }
  return objects;
}
