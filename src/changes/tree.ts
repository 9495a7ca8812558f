import path from "node:path";
import * as z from "zod";
import type { Objects } from "./objects";
import { contentOf, type Step, version } from "./version";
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

export type Entry = z.infer<typeof storedEntry> & { tree?: Tree };
export type LeftOut = NonNullable<Entry["leftOut"]>;

/** One folder at one moment. It never changes, and scans share every subtree that is the same. */
export interface Tree {
  entries: Map<string, Entry>;
  /** The signature of the ignore rules in force. Unset for a tree loaded from disk. */
  rules?: string;
  /** Its hash, once it is stored. */
  id?: string;
}

export interface Difference extends Step {
  path: string;
  /** Set where one side was not copied, so that there is no step to record. */
  leftOut?: LeftOut;
  /** A new file that is ignored, such as build output. It is not worth a warning. */
  isNewlyIgnored?: boolean;
  /** The file's ctime, or for a deleted file that of its folder. */
  ctime: number;
}

export function entryAt(tree: Tree, relative: string): Entry | undefined {
  let entry: Entry | undefined;
  let folder: Tree | undefined = tree;
  for (const name of relative.split(path.sep)) {
    entry = folder?.entries.get(name);
    if (entry?.leftOut) break;
    folder = entry?.tree;
  }
  return entry;
}

export function* differences(
  dir: string,
  before: Tree | undefined,
  after: Tree | undefined,
  dirCtime = Infinity,
): Generator<Difference> {
  if (before === after) return;
  for (const name of new Set([...(before?.entries.keys() ?? []), ...(after?.entries.keys() ?? [])])) {
    const [old, now] = [before?.entries.get(name), after?.entries.get(name)];
    if (old === now) continue;
    const change = {
      path: path.join(dir, name),
      before: old?.version ?? null,
      after: now?.version ?? null,
      ctime: now?.ctime ?? dirCtime,
    };
    const leftOut = old?.leftOut ?? now?.leftOut;
    if (leftOut) {
      if (!old || isLoss(old, now)) {
        yield { ...change, leftOut, isNewlyIgnored: !old && leftOut === "ignored" };
      }
    } else {
      if (change.before !== change.after && !(old?.tree && now?.tree)) yield change;
      yield* differences(change.path, old?.tree, now?.tree, change.ctime);
    }
  }
}

/** Whether a left-out file really changed or vanished, rather than only the ignore rules changing. */
function isLoss(old: Entry, now: Entry | undefined): boolean {
  if (!now || (old.tree && now.leftOut === "unreadable")) return true;
  const isFolder = old.size < 0;
  return !isFolder && (old.size !== now.size || old.mtime !== now.mtime);
}

export async function saveTree(objects: Objects, tree: Tree): Promise<string> {
  if (tree.id) return tree.id;
  const rows: string[] = [];
  for (const [name, { tree: child, ...entry }] of tree.entries) {
    await yieldIfDue();
    rows.push(JSON.stringify([name, entry, child ? await saveTree(objects, child) : null]));
  }
  return (tree.id = await objects.put(Buffer.from(`[${rows.join(",")}]`)));
}

export async function loadTree(objects: Objects, id: string): Promise<Tree> {
  const entries = new Map<string, Entry>();
  for (const [name, entry, child] of storedTree.parse(JSON.parse((await objects.get(id)).toString()))) {
    entries.set(name, child ? { ...entry, tree: await loadTree(objects, child) } : entry);
  }
  return { entries, id };
}

/** Every object that a tree needs. */
export function* objectsOf(tree: Tree): Generator<string> {
  if (tree.id) yield tree.id;
  for (const entry of tree.entries.values()) {
    const hash = contentOf(entry.version);
    if (hash) yield hash;
    if (entry.tree) yield* objectsOf(entry.tree);
  }
}
