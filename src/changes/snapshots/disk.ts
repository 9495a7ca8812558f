import * as fs from "node:fs";
import { mkdir, open, readFile, rename, rm, rmdir, symlink } from "node:fs/promises";
import path from "node:path";
import { statOf } from "../../base/files";
import { realPath } from "../../base/paths";
import { whenFree } from "../../base/whenFree";
import { type Objects, SMALL_FILE_BYTES } from "./objects";
import { hashOf, isFile, isFolder, isLink, makeVersion, modeOf, type Version } from "./version";

export const MAX_FILE_BYTES = 10 * 1024 * 1024;
export const MAX_TRACKED_BYTES = 100 * 1024 * 1024;
export const MAX_IGNORED_BYTES = 1024 * 1024;

/** False if the file is missing or cannot be inspected. */
export function isTooLargeToCopy(file: string): boolean {
  try {
    return fs.statSync(file).size > MAX_FILE_BYTES;
  } catch {
    return false;
  }
}

/** The bytes of a file, or the target of a link. */
export async function contentAt(file: string, mode: number, size: number): Promise<Buffer> {
  if (isLink(makeVersion(mode))) return fs.readlinkSync(file, "buffer");
  if (!isFile(makeVersion(mode))) throw new Error("it is not a regular file");
  if (size > MAX_TRACKED_BYTES) throw new Error("it is too large to copy");
  return size > SMALL_FILE_BYTES ? readFile(file) : fs.readFileSync(file);
}

/** A link's permissions mean nothing, and differ between systems. */
export const modeAt = (stats: fs.Stats): number =>
  stats.isSymbolicLink() ? fs.constants.S_IFLNK : stats.mode;

/** Whatever lies behind a linked folder counts as absent. */
export function statsAt(file: string): fs.Stats | undefined {
  const stats = statOf(file);
  return stats && !leadsThroughLink(file) ? stats : undefined;
}

/** What is at a path now. Its content is copied into the store. */
export async function readVersion(objects: Pick<Objects, "put">, file: string): Promise<Version> {
  const stats = statsAt(file);
  if (!stats) return null;
  return makeVersion(
    modeAt(stats),
    stats.isDirectory() ? "" : await objects.put(await contentAt(file, stats.mode, stats.size)),
  );
}

function leadsThroughLink(file: string): boolean {
  const parent = path.dirname(file);
  return path.relative(parent, realPath(parent)) !== "";
}

/**
 * Puts a version in place, whole or not at all. It is written as `partial` and renamed over the old file, so that
 * nothing is written through a link, soft or hard. It refuses if the file has been saved since it had the `old` stats.
 */
export async function writeVersion(
  objects: Pick<Objects, "get">,
  file: string,
  target: Version,
  partial: string,
  old: fs.Stats | undefined,
): Promise<void> {
  if (leadsThroughLink(file)) throw new Error("a folder above it is now a link");
  // Nothing is awaited between the look and the act, which leaves a save only microseconds to fall into.
  const ifUnchanged = (act: () => void) => {
    if (stampOf(statOf(file)) !== stampOf(old)) throw new Error("it changed just now");
    act();
  };
  if (target === null) {
    if (old?.isDirectory()) await rmdir(file);
    else if (old) ifUnchanged(() => fs.unlinkSync(file));
  } else if (isFolder(target)) {
    if (old && !old.isDirectory()) ifUnchanged(() => fs.unlinkSync(file));
    await mkdir(file, { recursive: true, mode: (modeOf(target) & 0o7777) | 0o700 });
  } else {
    const bytes = await objects.get(hashOf(target));
    await mkdir(path.dirname(file), { recursive: true });
    try {
      if (isLink(target)) await symlink(bytes, partial);
      else await createFile(partial, bytes, modeOf(target), old);
      if (old?.isDirectory()) await rmdir(file);
      await whenFree(() => ifUnchanged(() => fs.renameSync(partial, file)));
    } finally {
      await rm(partial, { force: true });
    }
  }
}

/** A folder has none, as with no file at all: `rmdir` itself refuses one that holds anything. */
const stampOf = (stats?: fs.Stats) =>
  stats?.isDirectory() === false ? [stats.ino, stats.size, stats.mtimeMs].join() : "";

/** Renames a file or a folder, but never over another. */
export async function move(from: string, to: string): Promise<void> {
  if ([from, to].some(leadsThroughLink)) throw new Error("a folder above it is now a link");
  if (statOf(to) && !isSameEntry(from, to)) throw new Error("another file has taken its place");
  await mkdir(path.dirname(to), { recursive: true });
  await whenFree(() => rename(from, to));
}

/** On a disk that ignores case, a file that was renamed only in case seems to be at both paths. */
export const isSameEntry = (a: string, b: string): boolean =>
  a.toLowerCase() === b.toLowerCase() && statOf(a)?.ino === statOf(b)?.ino;

async function createFile(file: string, bytes: Buffer, mode: number, owner?: fs.Stats): Promise<void> {
  const handle = await open(file, "wx", 0o600);
  try {
    await handle.writeFile(bytes);
    if (owner) await handle.chown(owner.uid, owner.gid).catch(() => undefined);
    await handle.chmod(mode & 0o7777);
    await handle.datasync();
  } finally {
    await handle.close();
  }
}
