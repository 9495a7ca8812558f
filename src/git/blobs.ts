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
  /(\d+) (\w+) \d\t[^\0]+\0 +ctime: (\d+):(\d+)\s+mtime: (\d+):(\d+)\s[^\0]*?size: (\d+)\s+flags: (\w+)\n/g;

const milliseconds = (seconds = "", nanoseconds = "") => Number(seconds) * 1e3 + Number(nanoseconds) / 1e6;

/**
 * By position in the index: the stamp with which a file equals its staged blob byte for byte, if there is one.
 * `git status` cannot say: it runs filters, and counts a file with other line endings as unchanged.
 */
export async function exactStamps({
  git,
  staged,
  indexFile,
}: Repository): Promise<(IndexStamp | undefined)[]> {
  const writtenAt = statOf(indexFile)?.mtimeMs ?? 0;
  const [listing, filtered, sizes] = await Promise.all([
    git.run("ls-files", "-z", "--stage", "--debug"),
    filteredFiles(git, staged.paths),
    blobSizes(git, staged.blobs),
  ]);
  return Array.from(listing.matchAll(ENTRY), (row, at) => {
    const stamp = {
      ctime: milliseconds(row[3], row[4]),
      mtime: milliseconds(row[5], row[6]),
      size: Number(row[7]),
    };
    const isPlain =
      row[1]?.startsWith("100") &&
      row[8] === "0" &&
      !(filtered.size > 0 && filtered.has(staged.paths[at] ?? ""));
    // A file written in the same tick as the index may have changed since. Other line endings give another size.
    const isExact = row[2] === staged.blobs[at] && stamp.mtime < writtenAt && stamp.size === sizes[at];
    return isPlain && isExact ? stamp : undefined;
  });
}

async function filteredFiles(git: Git, files: string[]): Promise<Set<string>> {
  const output = await git.bytes(["check-attr", "-z", "--all", "--stdin"], files.join("\0") + "\0");
  const filtered = new Set<string>();
  for (const [, file = "", attribute = ""] of output.toString().matchAll(/([^\0]*)\0([^\0]*)\0[^\0]*\0/g)) {
    if (FILTERS.has(attribute)) filtered.add(file);
  }
  return filtered;
}

async function blobSizes(git: Git, ids: string[]): Promise<number[]> {
  const output = await git.bytes(catFile("--batch-check=%(objectsize)"), ids.join("\n") + "\n");
  return output.toString().split("\n").map(Number);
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
