import { chmodSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";

/** With `.git`, so that commits and branches are restored too. A folder comes before what is in it. */
export function readTree(root) {
  return new Map(
    readdirSync(root, { recursive: true })
      .sort()
      .flatMap((name) => {
        // The editor's own Git comes and goes with its locks.
        if (name.endsWith("index.lock")) return [];
        const stats = lstatSync(path.join(root, name));
        return [[name, { mode: stats.mode, bytes: stats.isFile() && readFileSync(path.join(root, name)) }]];
      }),
  );
}

/** Leaves alone what has not changed. */
export function restoreTree(root, wanted) {
  const found = readTree(root);
  for (const name of found.keys()) {
    if (!wanted.has(name)) rmSync(path.join(root, name), { recursive: true, force: true });
  }
  for (const [name, { mode, bytes }] of wanted) {
    const [file, now] = [path.join(root, name), found.get(name)];
    if (now && now.mode !== mode) chmodSync(file, mode);
    if (!bytes && !now) mkdirSync(file, { recursive: true });
    if (bytes && !now?.bytes.equals(bytes)) writeFileSync(file, bytes, { mode });
  }
}
