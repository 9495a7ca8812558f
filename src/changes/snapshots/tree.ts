import path from "node:path";
import * as z from "zod";
import type { Objects } from "./objects";
import { blobOf, contentOf, version } from "./version";
import { yieldIfDue } from "./yieldIfDue";

const storedEntry = z.object({
  /** Null for what is left out. */
  version,
  leftOut: z.enum(["ignored", "large", "unreadable", "overLimit"]).optional(),
  /** -1 for a folder. */
  size: z.number(),
  mtime: z.number(),
  ctime: z.number(),
  inode: z.number(),
  /** Set if the size and times cannot prove the file unchanged, so that the next scan reads it again. */
  recheck: z.boolean().optional(),
});
const storedTree = z.array(z.tuple([z.string(), storedEntry, z.string().nullable()]));

export type Entry = z.infer<typeof storedEntry> & {
  /** An ignored folder's tree may lack names, and has copies only of files that are tracked or being patched. */
  tree?: Tree | undefined;
};
export type LeftOut = NonNullable<Entry["leftOut"]>;

/** One folder at one moment. It never changes once its scan has ended, and scans share every subtree that is the same. */
export interface Tree {
  entries: Map<string, Entry>;
  /** Its hash, once it is stored. */
  id?: string;
}

export const isFolderEntry = (entry: Entry | undefined): boolean => entry?.size === -1;

/** The entry at a path, or else that of the folder which could not be listed on the way there. */
export function entryAt(tree: Tree, relative: string): Entry | undefined {
  let entry: Entry | undefined;
  let folder: Tree | undefined = tree;
  for (const name of relative.split(path.sep)) {
    if (entry?.leftOut && !folder?.entries.size) break;
    entry = folder?.entries.get(name);
    folder = entry?.tree;
  }
  return entry;
}

export async function saveTree(objects: Objects, tree: Tree): Promise<string> {
  if (tree.id) return tree.id;
  await yieldIfDue();
  const rows = [];
  for (const [name, entry] of tree.entries) {
    rows.push(
      entry.tree
        ? [name, { ...entry, tree: undefined }, await saveTree(objects, entry.tree)]
        : [name, entry, null],
    );
  }
  return (tree.id = await objects.put(Buffer.from(JSON.stringify(rows))));
}

export async function loadTree(objects: Objects, id: string): Promise<Tree> {
  const entries = new Map<string, Entry>();
  for (const [name, entry, child] of storedTree.parse(JSON.parse((await objects.get(id)).toString()))) {
    entries.set(name, child ? { ...entry, tree: await loadTree(objects, child) } : entry);
  }
  return { entries, id };
}

/** Adds every object that a tree needs to a set. */
export function collectObjects(tree: Tree, hashes: Set<string>): void {
  if (tree.id) hashes.add(tree.id);
  for (const { version, tree: child } of tree.entries.values()) {
    const hash = !blobOf(version) && contentOf(version);
    if (hash) hashes.add(hash);
    if (child) collectObjects(child, hashes);
  }
}
