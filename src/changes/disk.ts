import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { mkdir, open, readFile, rename, rm, rmdir, symlink, unlink } from "node:fs/promises";
import path from "node:path";
import { statOf } from "../base/files";
import { realPath } from "../base/paths";
import { whenFree } from "../base/whenFree";
import { type Objects, SMALL_FILE_BYTES } from "./objects";
import { hashOf, isFolder, isLink, makeVersion, modeOf, type Version } from "./version";

export const MAX_FILE_BYTES = 10 * 1024 * 1024;

/** False if the file is missing or cannot be inspected. */
export function isTooLargeToCopy(file: string): boolean {
  try {
    return fs.statSync(file).size > MAX_FILE_BYTES;
  } catch {
    return false;
  }
}

/** Copies what is at a path into the store. */
export async function copyVersion(objects: Objects, file: string, stats: fs.Stats): Promise<string> {
  if (stats.isDirectory()) return makeVersion(stats.mode);
  if (stats.isSymbolicLink()) {
    return makeVersion(fs.constants.S_IFLNK, await objects.put(fs.readlinkSync(file, "buffer")));
  }
  if (!stats.isFile()) throw new Error("it is not a regular file");
  if (stats.size > MAX_FILE_BYTES) throw new Error("it is larger than 10 MB");
  const bytes = stats.size > SMALL_FILE_BYTES ? await readFile(file) : fs.readFileSync(file);
  return makeVersion(stats.mode, await objects.put(bytes));
}

/** What is at a path now. Whatever lies behind a linked folder counts as absent. */
export async function readVersion(objects: Objects, file: string): Promise<Version> {
  const stats = statOf(file);
  return stats && !leadsThroughLink(file) ? copyVersion(objects, file, stats) : null;
}

function leadsThroughLink(file: string): boolean {
  const parent = path.dirname(file);
  return path.relative(parent, realPath(parent)) !== "";
}

/**
 * Puts a version in place, whole or not at all. The new file is renamed over the old one, so that
 * nothing is written through a link, soft or hard.
 */
export async function writeVersion(objects: Objects, file: string, target: Version): Promise<void> {
  if (leadsThroughLink(file)) throw new Error("a folder above it is now a link");
  const old = statOf(file);
  if (target === null) {
    if (old) await (old.isDirectory() ? rmdir(file) : unlink(file));
  } else if (isFolder(target)) {
    if (old && !old.isDirectory()) await unlink(file);
    await mkdir(file, { recursive: true, mode: (modeOf(target) & 0o7777) | 0o700 });
  } else {
    const bytes = await objects.get(hashOf(target));
    const partial = path.join(path.dirname(file), `.codex-threads-${randomUUID()}`);
    await mkdir(path.dirname(file), { recursive: true });
    try {
      if (isLink(target)) await symlink(bytes, partial);
      else await createFile(partial, bytes, modeOf(target), old);
      if (old?.isDirectory()) await rmdir(file);
      await whenFree(() => rename(partial, file));
    } finally {
      await rm(partial, { force: true });
    }
  }
}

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
