import { readdir, readFile } from "node:fs/promises";
import path from "node:path";
import { replaceFile, whileLocked } from "../../base/atomicFile";
import { afterMoves, type Move } from "../../base/moves";
import type { Store } from "../../base/store";

/** Has the paths in all that is stored for a closed thread follow it to another checkout. */
export async function moveThreadFiles(store: Store, move: Move, except: string[] = []): Promise<void> {
  if ((await store.list()).length === 0) return;
  // The thread's own record names the window's other folders, which stay where they are.
  const names = (await readdir(store.dir, { recursive: true })).filter(
    (name) => name.endsWith(".json") && !["thread.json", ...except].includes(name),
  );
  const oldPath = JSON.stringify(move.from).slice(0, -1);
  for (const file of names.map((name) => path.join(store.dir, name))) {
    if (!(await readFile(file, "utf8")).includes(oldPath)) continue;
    await whileLocked(file, async () => {
      const stored = parsed(await readFile(file, "utf8"));
      if (stored) await replaceFile(file, JSON.stringify(afterMoves(stored, [move])));
    });
  }
}

/** A damaged file is left for the store to set aside. */
function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
