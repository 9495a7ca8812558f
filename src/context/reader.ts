import { type BigIntStats, constants } from "node:fs";
import { open, stat } from "node:fs/promises";
import pLimit from "p-limit";
import { errorCode, errorMessage } from "../base/errors";
import { decodeText } from "../base/text";
import { digest, estimateTokens, wellFormed } from "./prompt";

export interface Content {
  /** With LF line endings, so that a file reads the same however it was saved. */
  text: string;
  version: string;
  tokens: number;
}

export interface FileContent extends Content {
  /** With the file's own line endings. */
  raw: string;
  encoding: string;
  bom: boolean;
}

/** `refused` completes "left out because …". */
export interface Refusal {
  refused: string;
  missing?: boolean;
  tooLarge?: boolean;
}

export function contentOf(raw: string): Content {
  const text = wellFormed(raw.replace(/\r\n?/g, "\n"));
  return { text, version: digest(text), tokens: estimateTokens(text) };
}

export function refusalFor(error: unknown): Refusal {
  const code = errorCode(error);
  if (code === "ENOENT" || code === "ENOTDIR") return { refused: "it does not exist", missing: true };
  if (code === "EACCES" || code === "EPERM") return { refused: "there is no permission to read it" };
  if (code === "ELOOP") return { refused: "its links form a loop" };
  return { refused: `it cannot be read (${code ?? errorMessage(error)})` };
}

export const stampOf = ({ dev, ino, size, mtimeNs, ctimeNs }: BigIntStats): string =>
  [dev, ino, size, mtimeNs, ctimeNs].join();

interface Cached {
  stamp: string;
  firstSeen: number;
  /** Read so long after the stamp first showed that any later write must get another. */
  settled: boolean;
  result: FileContent | Refusal;
}

const MAX_OPEN_FILES = 16;
const MAX_CACHED_BYTES = 64 * 1024 * 1024;

/** Reads text files, and reads them again only when they may have changed. */
export class FileReader {
  private readonly cache = new Map<string, Cached>();
  private cachedBytes = 0;
  private readonly limit = pLimit(MAX_OPEN_FILES);

  async read(file: string, maxBytes: number): Promise<FileContent | Refusal> {
    try {
      const stats = await stat(file, { bigint: true });
      return unfit(stats, maxBytes) ?? (await this.readThroughCache(file, stats, maxBytes));
    } catch (error) {
      return refusalFor(error);
    }
  }

  private async readThroughCache(file: string, stats: BigIntStats, maxBytes: number) {
    const stamp = stampOf(stats);
    const cached = this.cache.get(file);
    if (cached?.stamp === stamp && cached.settled) return cached.result;

    const now = performance.now();
    const firstSeen = cached?.stamp === stamp ? cached.firstSeen : now;
    const result = await this.limit(() => readText(file, maxBytes));
    this.cachedBytes += Number(stats.size);
    if (this.cachedBytes > MAX_CACHED_BYTES) {
      this.cache.clear();
      this.cachedBytes = 0;
    }
    this.cache.set(file, { stamp, firstSeen, settled: now - firstSeen > clockTickMs(stats), result });
    return result;
  }
}

/** Two writes within one tick of the file system's clock share a stamp. FAT ticks every two seconds. */
const clockTickMs = ({ mtimeNs }: BigIntStats) => (mtimeNs % 1_000_000_000n === 0n ? 2100 : 30);

function unfit(stats: BigIntStats, maxBytes: number): Refusal | undefined {
  if (stats.isDirectory()) return { refused: "it is a folder" };
  if (!stats.isFile()) return { refused: "it is a pipe, socket or device, not a file" };
  if (stats.size <= maxBytes) return undefined;
  return {
    refused: `it is too large (${Math.ceil(Number(stats.size) / 1000).toLocaleString("en")}  kB)`,
    tooLarge: true,
  };
}

async function readText(file: string, maxBytes: number): Promise<FileContent | Refusal> {
  // Without O_NONBLOCK, a file that has just become a pipe would hold a thread for ever.
  const handle = await open(file, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    const refusal = unfit(await handle.stat({ bigint: true }), maxBytes);
    if (refusal) return refusal;
    const decoded = decodeText(await handle.readFile());
    if (!decoded) return { refused: "it is binary" };
    return { ...contentOf(decoded.text), raw: decoded.text, encoding: decoded.encoding, bom: decoded.bom };
  } finally {
    await handle.close();
  }
}
