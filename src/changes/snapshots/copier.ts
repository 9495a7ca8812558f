import { errorCode } from "../../base/errors";
import { type IndexStamp, isBlob, readBlobs } from "../../git/blobs";
import type { Repository } from "../../git/repository";
import type { StagedFile } from "../../git/staged";
import { contentAt } from "./disk";
import { type Objects, SMALL_FILE_BYTES } from "./objects";
import type { Entry } from "./tree";
import { blobOf, borrowedVersion, makeVersion, modeOf } from "./version";
import { isDue, yieldIfDue } from "./yieldIfDue";

/** Fewer files are copied in less time than it takes to ask Git about them. */
export const WORTH_ASKING_GIT = 200;
const BATCH_BYTES = 32 * 1024 * 1024;

/** A new or changed file, whose entry has no version yet. */
export interface Wanted {
  file: string;
  mode: number;
  entry: Entry;
  /** Set if the repository that lends its blobs tracks it. */
  staged: StagedFile | undefined;
  /** It is being patched or was covered before, and so is copied whatever room is left. */
  urgent: boolean;
}

interface Options {
  objects: Objects;
  /** By position in the index: the stamps with which files equal their blobs. */
  stamps: () => Promise<(IndexStamp | undefined)[]>;
  /** The size of the copies that the snapshot has already, and the most that it may have. */
  bytes: number;
  maxBytes: number;
  breathe: () => Promise<void>;
}

/** Gives each wanted entry its version, or the reason why it has none. Some files may have vanished meanwhile. */
export async function copyFiles(wanted: Wanted[], options: Options) {
  const { objects, maxBytes, breathe } = options;
  const borrows = wanted.length >= WORTH_ASKING_GIT;
  const stamps = borrows && wanted.some(({ staged }) => staged) ? await options.stamps() : [];
  const rest: Wanted[] = [];
  for (const each of wanted) {
    if (isDue()) await breathe();
    const { mode, entry, staged } = each;
    if (staged && hasStamp(entry, stamps[staged.position])) {
      entry.version = borrowedVersion(mode, staged.blob);
    } else rest.push(each);
  }

  const vanished: string[] = [];
  let { bytes } = options;
  // Small files go first, and half of the room is theirs alone, so that assets never crowd out source.
  for (const { file, mode, entry, urgent, staged } of rest.sort((a, b) => a.entry.size - b.entry.size)) {
    if (isDue()) await breathe();
    const blob = borrows ? staged?.blob : undefined;
    const fits = urgent || bytes + entry.size <= (entry.size > SMALL_FILE_BYTES ? maxBytes / 2 : maxBytes);
    try {
      const content = fits || blob ? await contentAt(file, mode, entry.size) : undefined;
      if (content && blob && isBlob(blob, content)) entry.version = borrowedVersion(mode, blob);
      else if (content && fits) {
        entry.version = makeVersion(mode, await objects.put(content));
        bytes += entry.size;
      } else entry.leftOut = "overLimit";
    } catch (error) {
      Object.assign(entry, { leftOut: "unreadable", recheck: true });
      if (errorCode(error) === "ENOENT") vanished.push(file);
    }
  }
  return { vanished, copiedBytes: bytes };
}

/** A microsecond covers the rounding of nanoseconds to a number of milliseconds. */
const hasStamp = ({ size, mtime, ctime }: Entry, stamp: IndexStamp | undefined) =>
  stamp?.size === size && Math.abs(stamp.mtime - mtime) < 0.001 && Math.abs(stamp.ctime - ctime) < 0.001;

/** Copies the blobs that entries borrow, so that history never depends on the repository. Maps old versions to new. */
export async function copyBlobs(
  objects: Objects,
  repository: Repository | undefined,
  entries: Entry[],
): Promise<Map<string, string>> {
  const copies = new Map<string, string>();
  const waiting = entries.flatMap(({ version, size }) => {
    const blob = blobOf(version);
    return version && blob ? { version, blob, size } : [];
  });
  while (repository && waiting.length > 0) {
    let bytes = 0;
    const count = waiting.findIndex(({ size }) => (bytes += size) > BATCH_BYTES);
    const batch = waiting.splice(0, count < 0 ? Infinity : count + 1);
    const contents = await readBlobs(
      repository.git,
      batch.map(({ blob }) => blob),
    ).catch(() => undefined);
    for (const { version, blob } of batch) {
      await yieldIfDue();
      const content = contents?.get(blob);
      const hash = content && (await objects.put(content).catch(() => undefined));
      if (hash) copies.set(version, makeVersion(modeOf(version), hash));
    }
  }
  return copies;
}
