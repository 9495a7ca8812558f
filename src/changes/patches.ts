import { readFileSync, type Stats } from "node:fs";
import { applyPatch, parsePatch, reversePatch, type StructuredPatch } from "diff";
import { realLocation, realPath } from "../base/paths";
import { type FileUpdate, hunksOf } from "../protocol/items";
import { MAX_FILE_BYTES, statOf } from "./disk";
import { plainFileMode } from "./version";

export interface Content {
  bytes: Buffer;
  mode: number;
}

/** A file as a patch found it. */
export interface Original {
  path: string;
  /** Null if it did not exist, undefined if that cannot be told any more. */
  content: Content | null | undefined;
  /** When it last changed. Unknown if it was absent, or if the patch had already landed. */
  ctime?: number | undefined;
  landed: boolean;
}

/** A patch writes through a link, but deletes the link itself. */
export function patchedPaths({ path: file, kind }: FileUpdate): string[] {
  const itself = realLocation(file);
  if (kind.move_path) return [itself, realPath(kind.move_path)];
  return [kind.type === "delete" ? itself : realPath(file)];
}

/**
 * Reads the files of a patch that has just been announced. Codex does not wait for us, so where the
 * patch has already landed, the original is worked out from its diff.
 */
export function readOriginals(update: FileUpdate, announcedAt: number): Original[] {
  const [source = "", destination] = patchedPaths(update);
  const isNew = (time: number) => time >= announcedAt - 10;
  const untouched = (file: string, found?: Found): Original => ({
    path: file,
    content: found ?? null,
    ctime: found?.stats.ctimeMs,
    landed: false,
  });
  const overwritten = (file: string): Original => {
    const found = read(file);
    if (!found || !isNew(found.stats.ctimeMs)) return untouched(file, found);
    return { path: file, content: isNew(found.stats.birthtimeMs) ? null : undefined, landed: true };
  };
  const changed = (): Original => {
    const found = read(source);
    if (found && !isNew(found.stats.ctimeMs)) return untouched(source, found);
    const result = destination ? read(destination) : found;
    const isDelete = update.kind.type === "delete";
    const text = isDelete ? update.diff : result && apply(result.bytes, hunksOf(update), reversePatch);
    if (text === undefined && found && apply(found.bytes, hunksOf(update)) !== undefined) {
      return untouched(source, found);
    }
    if (text === undefined) return { path: source, content: undefined, landed: true };
    const mode = (found ?? result)?.mode ?? plainFileMode;
    return { path: source, content: { bytes: Buffer.from(text), mode }, landed: true };
  };
  try {
    if (update.kind.type === "add") return [overwritten(source)];
    return destination ? [changed(), overwritten(destination)] : [changed()];
  } catch {
    return patchedPaths(update).map((file) => ({ path: file, content: undefined, landed: false }));
  }
}

type Found = Content & { stats: Stats };

function read(file: string): Found | undefined {
  const stats = statOf(file);
  if (!stats) return undefined;
  if (!stats.isFile() || stats.size > MAX_FILE_BYTES) throw new Error(`${file} cannot be copied`);
  return { bytes: readFileSync(file), mode: stats.mode, stats };
}

function apply(bytes: Buffer, diff: string, turn = (patch: StructuredPatch) => patch): string | undefined {
  const [patch] = parsePatch(diff);
  const text = patch && applyPatch(bytes.toString(), turn(patch), { autoConvertLineEndings: false });
  return text === false ? undefined : text;
}
