import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { chmod, open } from "node:fs/promises";
import path from "node:path";
import * as z from "zod";
import { makeFolder, replaceFile, whileLocked } from "../../base/atomicFile";
import { statOf } from "../../base/files";
import { yieldIfDue } from "../snapshots/yieldIfDue";
import { type Entry, entry } from "./entries";

const FORMAT = 2;
const HEADER_BYTES = 128;

/** The id changes whenever the file is rewritten, which tells other windows to read it from its start. */
const header = z.object({ format: z.int(), id: z.string() });
const line = z.array(entry);

/**
 * A header, then one JSON array of entries a line. A line counts whole or not at all, so a write that a crash cuts
 * short leaves what came before it true.
 */
export class LogFile {
  /** The file is of a later format, and must not be written. */
  isNewer = false;
  private id: string | undefined;
  private offset = 0;

  constructor(readonly file: string) {}

  get exists(): boolean {
    return this.id !== undefined;
  }

  /** The entries that have been added since the last call, or with `fromStart` all that there now are. */
  async read(): Promise<{ fromStart: boolean; entries: Entry[] }> {
    const size = statOf(this.file)?.size ?? 0;
    const [first = ""] = size > 0 ? this.slice(0, Math.min(size, HEADER_BYTES)).toString().split("\n") : [];
    const { format = FORMAT, id = first || undefined } = parse(header, first) ?? {};
    const fromStart = id !== this.id || size < this.offset;
    [this.id, this.isNewer] = [id, format > FORMAT];
    if (fromStart) this.offset = 0;
    if (this.isNewer || size === this.offset) return { fromStart, entries: [] };

    const bytes = this.slice(this.offset, size);
    // A line with no end yet may still be being written.
    const whole = bytes.subarray(0, bytes.lastIndexOf("\n") + 1);
    this.offset += whole.length;
    const lines: Entry[][] = [];
    for (const text of whole.toString().split("\n")) {
      await yieldIfDue();
      lines.push(parse(line, text) ?? []);
    }
    return { fromStart, entries: lines.flat() };
  }

  /** Has the next `read` start again. */
  rewind(): void {
    this.offset = Infinity;
  }

  /** Runs `task` while no other window may write. */
  async locked<T>(task: () => Promise<T>): Promise<T> {
    await makeFolder(path.dirname(this.file));
    return whileLocked(this.file, task);
  }

  /** Call it under the lock, just after `read`. With `durable`, the entries outlast a power cut too. */
  async append(entries: Entry[], durable: boolean): Promise<void> {
    if (!this.exists) return this.replace(entries);
    const handle = await open(this.file, "a");
    try {
      // A crash or a full disk may have left a line unfinished, which must not swallow this one.
      const isTorn = (await handle.stat()).size !== this.offset;
      const text = `${isTorn ? "\n" : ""}${JSON.stringify(entries)}\n`;
      await handle.appendFile(text);
      if (durable) await handle.datasync();
      if (isTorn) this.rewind();
      else this.offset += Buffer.byteLength(text);
    } finally {
      await handle.close();
    }
  }

  /** Call it under the lock. */
  async replace(entries: Entry[]): Promise<void> {
    const id = randomUUID();
    const text = [{ format: FORMAT, id }, ...entries.map((each) => [each])]
      .map((each) => `${JSON.stringify(each)}\n`)
      .join("");
    await chmod(path.dirname(this.file), 0o700);
    await replaceFile(this.file, text, 0o600);
    [this.id, this.offset] = [id, Buffer.byteLength(text)];
  }

  private slice(start: number, end: number): Buffer {
    const bytes = Buffer.allocUnsafe(end - start);
    const descriptor = fs.openSync(this.file, "r");
    try {
      return bytes.subarray(0, fs.readSync(descriptor, bytes, 0, bytes.length, start));
    } finally {
      fs.closeSync(descriptor);
    }
  }
}

function parse<T>(schema: z.ZodType<T>, text: string): T | undefined {
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}
