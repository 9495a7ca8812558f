import { isUtf8 } from "node:buffer";
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { readdir, readFile, rename, rm, rmdir } from "node:fs/promises";
import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { makeFolder, replaceFile, whileLocked } from "../../base/atomicFile";
import { omit } from "../../base/lists";
import { afterMoves, type Move } from "../../base/moves";
import type { Store } from "../../base/store";
import { whenFree } from "../../base/whenFree";
import { LOG_PATH, moveLog } from "../../changes/movedLog";
import { PLACE_FILE } from "./place";

const OBJECTS = path.join("changes", "objects");
/** Codex trusts a folder by its path, so the user's consents are asked for again. */
const CONSENTS = ["used", "acceptsFullAccess"];

const envelope = z.object({ format: z.number(), data: z.unknown() });
const isTable = (value: unknown): value is Record<string, unknown> =>
  !!value && typeof value === "object" && !Array.isArray(value);

/**
 * Moves all of one folder's store into another's. A file leaves only once the other store holds what it held, so
 * after a crash running it again finishes the work.
 */
export async function mergeStores(from: Store, to: Store, moves: Move[]): Promise<void> {
  // The log goes first, or a sweep in another window could delete copies that it does not name yet.
  await moveLog(from, to, moves);

  async function moveEntry(name: string, isFolder: boolean): Promise<void> {
    const [source, target] = [path.join(from.dir, name), path.join(to.dir, name)];
    if ([PLACE_FILE, LOG_PATH].includes(name) || name.endsWith(".lock")) return;
    if (isFolder && (name !== OBJECTS || existsSync(target))) {
      await makeFolder(target);
      await moveFolder(name);
      // A window that still has the old folder open may have just written here.
      return rmdir(source).catch(() => undefined);
    }
    if (name.endsWith(".json")) {
      const convert = (data: unknown) =>
        afterMoves(name === "folder.json" ? withoutConsents(data) : data, moves);
      return whileLocked(source, () => whileLocked(target, () => moveDocument(source, target, convert)));
    }
    if (!existsSync(target)) return whenFree(() => rename(source, target));
    const joined = name === "memory.md" && (await joinNotes(source, target));
    return joined ? rm(source) : keepBoth(source, target, to);
  }

  async function moveFolder(name: string): Promise<void> {
    for (const entry of await readdir(path.join(from.dir, name), { withFileTypes: true })) {
      await moveEntry(path.join(name, entry.name), entry.isDirectory());
    }
  }

  async function moveDocument(source: string, target: string, convert: (data: unknown) => unknown) {
    const [earlier, later] = await Promise.all([source, target].map(readDocument));
    if (!earlier || (existsSync(target) && later?.format !== earlier.format)) {
      return existsSync(target) ? keepBoth(source, target, to) : whenFree(() => rename(source, target));
    }
    const data = united(convert(earlier.data), later?.data);
    if (!later && isDeepStrictEqual(data, earlier.data)) return whenFree(() => rename(source, target));
    await replaceFile(target, JSON.stringify({ format: earlier.format, data }));
    await rm(source);
  }

  await moveFolder("");
}

/** Undefined for a file that is missing or damaged. */
async function readDocument(file: string): Promise<z.infer<typeof envelope> | undefined> {
  if (!existsSync(file)) return undefined;
  const text = await readFile(file, "utf8");
  try {
    return envelope.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

const withoutConsents = (data: unknown) => (isTable(data) ? omit(data, ...CONSENTS) : data);

/** Lists and tables get the entries of both. Of two plain values the later holds. */
function united(earlier: unknown, later: unknown): unknown {
  if (Array.isArray(earlier) && Array.isArray(later)) {
    const missing = earlier.filter((each) => !later.some((other) => isDeepStrictEqual(each, other)));
    return [missing, later].flat();
  }
  if (!isTable(earlier) || !isTable(later)) return later === undefined ? earlier : later;
  const keys = Object.keys({ ...earlier, ...later });
  return Object.fromEntries(keys.map((key) => [key, united(earlier[key], later[key])]));
}

/** False if either file has been saved in another encoding than UTF-8. */
async function joinNotes(source: string, target: string): Promise<boolean> {
  const [earlier, later] = await Promise.all([readFile(source), readFile(target)]);
  if (!isUtf8(earlier) || !isUtf8(later)) return false;
  const [notes, own] = [earlier.toString().replace(/^\uFEFF/, ""), later.toString()];
  if (own.endsWith(notes)) return true;
  await replaceFile(target, own + (/(^\uFEFF?|\n)$/.test(own) ? "" : "\n") + notes);
  return true;
}

async function keepBoth(source: string, target: string, { report }: Store): Promise<void> {
  if ((await readFile(source)).equals(await readFile(target))) return rm(source);
  const aside = `${target}.before-move-${randomUUID().slice(0, 8)}`;
  await whenFree(() => rename(source, aside));
  report(
    `Both folders had a ${path.basename(target)}, and they cannot be joined. The earlier one is kept as ${aside}.`,
  );
}
