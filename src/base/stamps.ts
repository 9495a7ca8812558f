import { createHash } from "node:crypto";
import {
  type BigIntStats,
  closeSync,
  constants,
  type Dirent,
  openSync,
  readdirSync,
  readFileSync,
  statSync,
} from "node:fs";
import { errorCode } from "./errors";

/** Differs after any write, unless two writes fall within one tick of the file system's clock. */
const stampOf = ({ dev, ino, size, mtimeNs, ctimeNs }: BigIntStats): string =>
  [dev, ino, size, mtimeNs, ctimeNs].join();

/** A time in whole seconds suggests FAT, whose clock ticks every two seconds. */
const clockTickMs = ({ mtimeNs }: BigIntStats) => (mtimeNs % 1_000_000_000n === 0n ? 2100 : 30);

/** What was known of a file when it was read. */
export interface Sighting {
  stamp: string;
  /** When we first saw this stamp. */
  firstSeen: number;
  /** The file was read more than a clock tick after `firstSeen`, so the stamp alone proves it unchanged. */
  settled: boolean;
}

/** Call it just before the file is read. */
export function sightingOf(stats: BigIntStats, last: Sighting | undefined): Sighting {
  const [stamp, now] = [stampOf(stats), performance.now()];
  const firstSeen = last?.stamp === stamp ? last.firstSeen : now;
  return { stamp, firstSeen, settled: now - firstSeen > clockTickMs(stats) };
}

const MAX_HASHED_BYTES = 1_000_000;
const MAX_REMEMBERED = 20_000;

/** FAT and exFAT count in hundredths of a second at best, and a folder's time there may ignore its entries. */
const hasCoarseTime = ({ mtimeNs }: BigIntStats) => mtimeNs % 10_000_000n === 0n;

/** Tells whether the small files and folders that Codex reads have changed, as a rule without reading them. */
export class FileVersions {
  private readonly hashes = new Map<string, Sighting & { value: string }>();
  private readonly listings = new Map<string, Sighting & { value: Dirent[] }>();

  /** Differs after any write, even within one tick of the clock. It follows links, and never throws. */
  of(file: string): string {
    try {
      const stats = statSync(file, { bigint: true, throwIfNoEntry: false });
      if (!stats) return "";
      const hashable = stats.isFile() && stats.size <= MAX_HASHED_BYTES;
      return stampOf(stats) + (hashable ? readUnlessSettled(this.hashes, file, stats, hashOf) : "");
    } catch (error) {
      return errorCode(error) ?? "unreadable";
    }
  }

  /** What a folder holds now, or nothing if it cannot be listed. */
  entriesIn(dir: string): Dirent[] {
    try {
      const stats = statSync(dir, { bigint: true, throwIfNoEntry: false });
      if (!stats?.isDirectory()) return [];
      return hasCoarseTime(stats) ? list(dir) : readUnlessSettled(this.listings, dir, stats, list);
    } catch {
      return [];
    }
  }
}

function readUnlessSettled<T>(
  known: Map<string, Sighting & { value: T }>,
  file: string,
  stats: BigIntStats,
  read: (file: string) => T,
): T {
  const last = known.get(file);
  const sighting = sightingOf(stats, last);
  if (last?.settled && last.stamp === sighting.stamp) return last.value;
  const value = read(file);
  if (known.size >= MAX_REMEMBERED) known.clear();
  known.set(file, { ...sighting, value });
  return value;
}

const list = (dir: string) => readdirSync(dir, { withFileTypes: true });

function hashOf(file: string): string {
  // If the file has just been replaced by a pipe, opening it without O_NONBLOCK would hang for ever.
  const descriptor = openSync(file, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    return createHash("sha256").update(readFileSync(descriptor)).digest("base64");
  } finally {
    closeSync(descriptor);
  }
}
