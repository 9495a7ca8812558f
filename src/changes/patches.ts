import { readFileSync, type Stats } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { applyPatch, parsePatch, reversePatch, type StructuredPatch } from "diff";
import { statOf } from "../base/files";
import { realLocation, realPath } from "../base/paths";
import { isCut } from "../protocol/cut";
import { type FileUpdate, hunksOf } from "../protocol/items";
import { MAX_FILE_BYTES } from "./disk";
import { plainFileMode } from "./version";

const PAGE_BYTES = 4096;
const LONGEST_WRITE_MS = 1000;
const MAX_READS = 10;

export interface Content {
  bytes: Buffer;
  mode: number;
}

/** A file as it was just before a patch. */
export interface Original {
  path: string;
  /** Null if the file did not exist, undefined if its old content can no longer be known. */
  content: Content | null | undefined;
  /** When the file last changed. Undefined if it was absent, or if the patch had already been applied. */
  ctime?: number | undefined;
  landed: boolean;
  /** If `content` was reconstructed from the patched file: when that file was written. */
  writtenAt?: number | undefined;
}

/** The paths that a patch touches. It writes to a link's target, but deletes or moves the link itself. */
export function patchedPaths({ path: file, kind }: FileUpdate): string[] {
  const itself = realLocation(file);
  if (kind.move_path) return [itself, realPath(kind.move_path)];
  return [kind.type === "delete" ? itself : realPath(file)];
}

/**
 * Reads the old contents of the files of a patch that was just announced. Codex does not wait for us, so if
 * the patch is already applied, the old content is reconstructed from its diff, unless that was truncated.
 * Never rejects.
 */
export async function readOriginals(update: FileUpdate, announcedAt: number): Promise<Original[]> {
  const [source = "", destination] = patchedPaths(update);
  const isNew = (time: number) => time >= announcedAt - 10;
  // A file truncated for a write shows size 0 before its timestamp changes, so an empty file may be new.
  const isOld = ({ stats }: Found) => stats.size > 0 && !isNew(stats.ctimeMs);
  const untouched = (file: string, found?: Found): Original => ({
    path: file,
    content: found ?? null,
    ctime: found?.stats.ctimeMs,
    landed: false,
  });
  const overwritten = (file: string): Original => {
    const found = read(file);
    if (!found || isOld(found)) return untouched(file, found);
    return { path: file, content: isNew(found.stats.birthtimeMs) ? null : undefined, landed: true };
  };
  const changed = async (): Promise<Original> => {
    const found = read(source);
    if (found && isOld(found)) return untouched(source, found);
    if (isCut(update.diff)) return { path: source, content: undefined, landed: true };
    const isDelete = update.kind.type === "delete";
    let result = destination ? read(destination) : found;
    if (result && !isDelete && !leavesEmpty(update)) result = await written(destination ?? source, result);
    const bytes = isDelete ? Buffer.from(update.diff) : result && unapply(result.bytes, update);
    if (!bytes && found && apply(found.bytes, update)) return untouched(source, found);
    if (!bytes) return { path: source, content: undefined, landed: true };
    const mode = (found ?? result)?.mode ?? plainFileMode;
    return { path: source, content: { bytes, mode }, landed: true, writtenAt: result?.stats.ctimeMs };
  };
  try {
    if (update.kind.type === "add") return [overwritten(source)];
    const replaced = destination ? [overwritten(destination)] : [];
    return [await changed(), ...replaced];
  } catch {
    return patchedPaths(update).map((file) => ({ path: file, content: undefined, landed: false }));
  }
}

type Found = Content & { stats: Stats };

/** Reads a file, and retries if it changes meanwhile, so that the bytes and the timestamps match. */
function read(file: string): Found | undefined {
  for (let reads = 0; reads < MAX_READS; reads++) {
    const stats = statOf(file);
    if (!stats) return undefined;
    if (!stats.isFile() || stats.size > MAX_FILE_BYTES) break;
    const bytes = readFileSync(file);
    if (bytes.length === stats.size && statOf(file)?.ctimeMs === stats.ctimeMs) {
      return { bytes, mode: stats.mode, stats };
    }
  }
  throw new Error(`${file} cannot be copied`);
}

/** Waits for a write in progress to finish. A half-written file's size is a multiple of the page size. */
async function written(file: string, found: Found): Promise<Found> {
  const deadline = Date.now() + LONGEST_WRITE_MS;
  while (found.bytes.length % PAGE_BYTES === 0 && Date.now() < deadline) {
    await sleep(1);
    const next = read(file);
    if (!next?.bytes.subarray(0, found.bytes.length).equals(found.bytes)) break;
    found = next;
  }
  return found;
}

const leavesEmpty = ({ diff }: FileUpdate) => /^@@ \S+ \+0,0 @@/m.test(diff);

/** Undefined where the patch does not fit. */
function apply(
  bytes: Buffer,
  update: FileUpdate,
  turn = (patch: StructuredPatch) => patch,
): Buffer | undefined {
  const [patch] = parsePatch(hunksOf(update));
  const text = patch && applyPatch(bytes.toString(), turn(patch), { autoConvertLineEndings: false });
  return typeof text === "string" ? Buffer.from(text) : undefined;
}

export const unapply = (bytes: Buffer, update: FileUpdate): Buffer | undefined =>
  update.kind.type === "update" ? apply(bytes, update, reversePatch) : undefined;
