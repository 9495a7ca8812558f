import { appendFile, lstat, mkdir, readFile, realpath, stat } from "node:fs/promises";
import path from "node:path";
import iconv from "iconv-lite";
import { isInside } from "../base/paths";
import type { Store } from "../base/store";
import { decodeText } from "../base/text";
import type { Scope } from "./scope";

export const memoryPath = (store: Store): string => path.join(store.dir, "memory.md");

export async function ensureMemory(store: Store): Promise<string> {
  await mkdir(store.dir, { recursive: true, mode: 0o700 });
  await appendFile(memoryPath(store), "");
  return memoryPath(store);
}

/** The folder's `MEMORY.md`, once it is certain that writing there stays in the workspace. */
export async function sharedMemory({ folder, root, isExcluded }: Scope): Promise<string> {
  const file = path.join(folder, "MEMORY.md");
  if (!(await lstat(file).catch(() => undefined))) return file;
  const real = await realpath(file).catch(() => undefined);
  if (
    real &&
    isInside(root, real) &&
    /\.(md|txt)$/i.test(real) &&
    !isExcluded(real) &&
    (await stat(real)).isFile()
  ) {
    return file;
  }
  throw new Error(
    `${file} is not a plain notes file inside the workspace, so the note was not added. Replace it with one.`,
  );
}

/** Adds a list item in the file's own encoding and line endings. Appending is safe with two windows. */
export async function appendNote(file: string, note: string): Promise<void> {
  if (!note.trim()) throw new Error("The note is empty. Write what Codex should remember.");
  const existing = decodeText(await readFile(file).catch(() => Buffer.alloc(0)));
  if (!existing) throw new Error(`${file} is not a text file, so the note was not added.`);
  const { text, encoding } = existing;
  const newline = text.includes("\r\n") ? "\r\n" : "\n";
  const gap = text === "" || text.endsWith("\n") ? "" : newline;
  const item = `${gap}- ${note.trim().split(/\r?\n/).join(`${newline}  `)}${newline}`;
  const bytes = iconv.encode(item, encoding);
  if (!encoding.startsWith("utf-") && iconv.decode(bytes, encoding) !== item) {
    throw new Error(
      `${file} is saved as ${encoding}, which cannot hold this note. Save it as UTF-8 and try again.`,
    );
  }
  await appendFile(file, bytes);
}
