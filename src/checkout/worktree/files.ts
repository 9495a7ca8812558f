import { constants } from "node:fs";
import { chmod, copyFile, mkdir, readdir, readlink, rm, rmdir, symlink } from "node:fs/promises";
import path from "node:path";
import pLimit from "p-limit";
import { errorCode } from "../../base/errors";
import { statOf } from "../../base/files";
import { realPath } from "../../base/paths";
import { statsAt, yieldIfDue } from "../../changes";

const OPEN_FILES = 16;

type Copy = (from: string, to: string) => Promise<void>;

const clone: Copy = (from, to) => copyFile(from, to, constants.COPYFILE_FICLONE);

/** A name's folders, innermost first. */
export const foldersOf = (name: string): string[] =>
  Array.from(name.matchAll(/\//g), ({ index }) => name.slice(0, index)).reverse();

/** The files and links at or below a name. No link is followed. */
export async function namesUnder(top: string, name: string): Promise<string[]> {
  const stats = statsAt(path.join(top, name));
  if (!stats?.isDirectory()) return stats ? [name] : [];
  const names: string[][] = [];
  for (const entry of await readdir(path.join(top, name), { withFileTypes: true })) {
    const child = path.posix.join(name, entry.name);
    names.push(entry.isDirectory() ? await namesUnder(top, child) : [child]);
  }
  return names.flat();
}

/** Removes a file or a link, and then the folders that this leaves empty, as Git does. */
async function removeFile(top: string, name: string): Promise<void> {
  if (statsAt(path.join(top, name))?.isDirectory() !== false) return;
  await rm(path.join(top, name));
  for (const folder of foldersOf(name)) await rmdir(path.join(top, folder)).catch(() => undefined);
}

/** Removes a directory with all that is in it. Tools such as Go and Bazel leave read-only folders, which resist that. */
export async function erase(directory: string): Promise<void> {
  const remove = () => rm(directory, { recursive: true, force: true, maxRetries: 5 });
  await remove().catch(async (error: unknown) => {
    if (errorCode(error) !== "EACCES") throw error;
    await makeWritable(directory);
    await remove();
  });
}

/** The failed removal may still be at work, and a folder may be another user's. What is left fails the next attempt. */
async function makeWritable(directory: string): Promise<void> {
  if (!statOf(directory)?.isDirectory()) return;
  await chmod(directory, 0o700).catch(() => undefined);
  for (const entry of await readdir(directory, { withFileTypes: true }).catch(() => [])) {
    if (entry.isDirectory()) await makeWritable(path.join(directory, entry.name));
  }
}

/**
 * Makes these names the same in `to` as in `from`, so one that `from` lacks is removed. Links are copied as links,
 * and nothing is written through one.
 */
export async function mirror(from: string, to: string, names: string[], copy = clone): Promise<void> {
  const present = new Set<string>();
  for (const name of names) {
    await yieldIfDue();
    const stats = statsAt(path.join(from, name));
    if (stats?.isFile() || stats?.isSymbolicLink()) present.add(name);
    else await removeFile(to, name);
  }

  const inParallel = pLimit(OPEN_FILES);
  const copies = [...present].map((name) =>
    inParallel(async () => {
      const [source, target] = [path.join(from, name), path.join(to, name)];
      await makeWay(to, name);
      try {
        if (statOf(source)?.isSymbolicLink()) await symlink(await readlink(source), target);
        else await copy(source, target);
      } catch (error) {
        // A build that is running may have deleted it since.
        if (errorCode(error) !== "ENOENT" || statOf(source)) throw error;
      }
    }),
  );
  // After a failure too, nothing may still be writing when the caller cleans up.
  await Promise.allSettled(copies);
  await Promise.all(copies);
}

async function makeWay(top: string, name: string): Promise<void> {
  const file = path.join(top, name);
  if (realPath(path.dirname(file)) !== path.dirname(file)) {
    throw new Error(`A folder above ${file} is a link.`);
  }
  if (statOf(file)) await rm(file, { recursive: true });
  else if (!statOf(path.dirname(file))) await mkdir(path.dirname(file), { recursive: true });
}
