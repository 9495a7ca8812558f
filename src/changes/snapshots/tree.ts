import path from "node:path";
import * as z from "zod";
import type { Objects } from "./objects";
import { contentOf, isBorrowed, type Version, version } from "./version";
import { yieldIfDue } from "./yieldIfDue";

const remarks = z.object({
  leftOut: z.enum(["ignored", "large", "unreadable", "overLimit"]).optional(),
  /** It has a copy though it is ignored, as a small `.env` does. */
  ignored: z.boolean().optional(),
  /** Set if the size and times cannot prove the file unchanged, so that the next scan reads it again. */
  recheck: z.boolean().optional(),
});

export interface Entry extends z.infer<typeof remarks> {
  /** Null for what is left out. */
  version: Version;
  /** -1 for a folder. */
  size: number;
  mtime: number;
  ctime: number;
  inode: number;
  /** An ignored folder's tree may lack names, and has copies only of files that are tracked or being patched. */
  tree?: Tree | undefined;
}

const [text, number] = [z.string(), z.number()];
const row = z
  .tuple([
    text,
    version,
    number,
    number,
    number,
    number,
    remarks.extend({ listing: text.optional() }).optional(),
  ])
  .transform(([name, version, size, mtime, ctime, inode, more]) => ({
    name,
    version,
    size,
    mtime,
    ctime,
    inode,
    ...more,
  }));
const format1Row = z
  .tuple([
    text,
    remarks.extend({ version, size: number, mtime: number, ctime: number, inode: number }),
    text.nullable(),
  ])
  .transform(([name, entry, listing]) => ({ name, ...entry, listing }));
const listing = z.array(z.union([row, format1Row]));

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
  for (const [
    name,
    { version, size, mtime, ctime, inode, leftOut, ignored, recheck, tree: child },
  ] of tree.entries) {
    const row: unknown[] = [name, version, size, mtime, ctime, inode];
    if (leftOut || ignored || recheck || child) {
      row.push({ leftOut, ignored, recheck, listing: child && (await saveTree(objects, child)) });
    }
    rows.push(row);
  }
  return (tree.id = await objects.put(Buffer.from(JSON.stringify(rows))));
}

export async function loadTree(objects: Objects, id: string): Promise<Tree> {
  const entries = new Map<string, Entry>();
  for (const { name, listing: child, ...entry } of listing.parse(
    JSON.parse((await objects.get(id)).toString()),
  )) {
    entries.set(name, child ? { ...entry, tree: await loadTree(objects, child) } : entry);
  }
  return { entries, id };
}

/** Adds every object that a tree needs to a set. */
export function collectObjects(tree: Tree, hashes: Set<string>): void {
  if (tree.id) hashes.add(tree.id);
  for (const { version, tree: child } of tree.entries.values()) {
    const hash = !isBorrowed(version) && contentOf(version);
    if (hash) hashes.add(hash);
    if (child) collectObjects(child, hashes);
  }
}
