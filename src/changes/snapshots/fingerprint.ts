import { createHash } from "node:crypto";
import { type Entry, isFolderEntry, type Tree } from "./tree";

/** Scans share every subtree that is the same, so after a change only the folders above it are hashed again. */
const known = new WeakMap<Tree, string>();

/** Empty for what does not count: ignored files, and folders with no others. */
function printOf(entry: Entry | undefined): string {
  if (!entry) return "";
  if (isFolderEntry(entry)) return entry.tree ? fingerprintOf(entry.tree) : "";
  if (entry.ignored || entry.leftOut === "ignored") return "";
  return entry.version ?? `${entry.size} ${entry.mtime}`;
}

/** Differs once a file that is not ignored has come, gone or changed. */
export function fingerprintOf(tree: Tree): string {
  const cached = known.get(tree);
  if (cached !== undefined) return cached;
  const lines = [...tree.entries].flatMap(([name, entry]) => {
    const print = printOf(entry);
    return print ? `${name}\0${print}\0` : [];
  });
  const print = lines.length ? createHash("sha256").update(lines.sort().join("")).digest("hex") : "";
  known.set(tree, print);
  return print;
}

/** Whether a file of `before` has changed or gone. New ones do not count. */
export function isAltered(before: Tree, after: Tree | undefined): boolean {
  if (before === after) return false;
  return [...before.entries].some(([name, old]) => {
    const now = after?.entries.get(name);
    if (!printOf(old) || printOf(old) === printOf(now)) return false;
    return !old.tree || isAltered(old.tree, now?.tree);
  });
}
