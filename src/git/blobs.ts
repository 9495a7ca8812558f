import { createHash } from "node:crypto";
import { statOf } from "../base/files";
import type { Git } from "./git";
import type { Repository } from "./repository";

/** A file's size and times when Git last found it equal to its blob. */
export interface IndexStamp {
  size: number;
  mtime: number;
  ctime: number;
}

/** Files with these attributes can differ from their blobs and still have the same size. */
const FILTERS = new Set(["filter", "ident", "working-tree-encoding"]);
const ENTRY =
  /100\d{3} (\w+) 0\t([^\0]+)\0 +ctime: (\d+):(\d+)\s+mtime: (\d+):(\d+)\s[^\0]*?size: (\d+)\s+flags: 0\n/g;

const milliseconds = (seconds = "", nanoseconds = "") => Number(seconds) * 1e3 + Number(nanoseconds) / 1e6;

/**
 * The files that equal their staged blobs byte for byte if they still have these stamps, by relative path.
 * `git status` cannot say: it runs filters, and counts a file with other line endings as unchanged.
 */
export async function unconvertedFiles({
  git,
  staged,
  indexFile,
}: Repository): Promise<Map<string, IndexStamp>> {
  const writtenAt = statOf(indexFile)?.mtimeMs ?? 0;
  const [listing, filtered, sizes] = await Promise.all([
    git.run("ls-files", "-z", "--stage", "--debug"),
    filteredFiles(git, [...staged.blobs.keys()]),
    blobSizes(git, [...staged.blobs.values()]),
  ]);
  const files = new Map<string, IndexStamp>();
  for (const [, id = "", file = "", ...numbers] of listing.matchAll(ENTRY)) {
    const [ctime, mtime] = [milliseconds(numbers[0], numbers[1]), milliseconds(numbers[2], numbers[3])];
    const size = Number(numbers[4]);
    // A file written in the same tick as the index may have changed since. Other line endings give another size.
    if (mtime < writtenAt && sizes.get(id) === size && staged.blobs.get(file) === id && !filtered.has(file)) {
      files.set(file, { size, mtime, ctime });
    }
  }
  return files;
}

async function filteredFiles(git: Git, files: string[]): Promise<Set<string>> {
  const output = await git.bytes(["check-attr", "-z", "--all", "--stdin"], files.join("\0") + "\0");
  const filtered = new Set<string>();
  for (const [, file = "", attribute = ""] of output.toString().matchAll(/([^\0]*)\0([^\0]*)\0[^\0]*\0/g)) {
    if (FILTERS.has(attribute)) filtered.add(file);
  }
  return filtered;
}

async function blobSizes(git: Git, ids: string[]): Promise<Map<string, number>> {
  const output = await git.bytes(catFile("--batch-check=%(objectsize)"), ids.join("\n") + "\n");
  const sizes = output.toString().split("\n");
  return new Map(ids.map((id, at) => [id, Number(sizes[at])]));
}

/** The contents of blobs by id, without those that are gone or damaged. */
export async function readBlobs(git: Git, ids: string[]): Promise<Map<string, Buffer>> {
  const output = await git.bytes(catFile("--batch=%(objectsize)"), ids.join("\n") + "\n");
  const blobs = new Map<string, Buffer>();
  let at = 0;
  for (const id of ids) {
    const start = output.indexOf("\n", at) + 1;
    const size = Number(output.toString("latin1", at, start));
    at = Number.isNaN(size) ? start : start + size + 1;
    const bytes = output.subarray(start, start + size);
    if (isBlob(id, bytes)) blobs.set(id, bytes);
  }
  return blobs;
}

export function isBlob(id: string, bytes: Buffer): boolean {
  const hash = createHash(id.length === 40 ? "sha1" : "sha256");
  return hash.update(`blob ${bytes.length}\0`).update(bytes).digest("hex") === id;
}

const catFile = (format: string) => ["--no-replace-objects", "cat-file", "--buffer", format];
