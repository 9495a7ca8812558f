import { createHash } from "node:crypto";
import { mkdir, readFile, rename, rm } from "node:fs/promises";
import path from "node:path";
import { lock } from "proper-lockfile";
import writeFileAtomic from "write-file-atomic";
import * as z from "zod";
import { errorCode } from "./errors";
import { Serial } from "./serial";
import { whenFree } from "./whenFree";

export interface Format<T> {
  /** Raise it when the shape changes, and add a migration from the version before. */
  version: number;
  schema: z.ZodType<T>;
  empty: () => T;
  /** `migrations[n]` turns the data of version n into that of version n + 1. */
  migrations?: Record<number, (data: unknown) => unknown>;
}

type Report = (problem: string) => void;

const envelope = z.object({ format: z.int().positive(), data: z.unknown() });

// A lock is held for milliseconds, so one that has gone stale belongs to a window that was killed.
const lockOptions = {
  realpath: false,
  stale: 3000,
  retries: { retries: 100, minTimeout: 5, maxTimeout: 100 },
  onCompromised: () => undefined,
};

/** A folder of our own data. Nothing is created on disk before the first write. */
export class Store {
  constructor(
    readonly dir: string,
    private readonly report: Report,
  ) {}

  child(...names: string[]): Store {
    return new Store(path.join(this.dir, ...names.map(safeName)), this.report);
  }

  document<T>(name: string, format: Format<T>): StoredDocument<T> {
    return new StoredDocument(path.join(this.dir, `${safeName(name)}.json`), format, this.report);
  }

  async delete(): Promise<void> {
    await rm(this.dir, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** Paths and foreign ids become a hash, so that no name can leave the store. */
function safeName(name: string): string {
  return /^[\w-]{1,64}$/.test(name) ? name : createHash("sha256").update(name).digest("hex").slice(0, 32);
}

/** One versioned JSON file, written atomically and safe to share between windows. */
export class StoredDocument<T> {
  private readonly serial = new Serial();
  /** Stands in for a file of a newer format, which must stay as it is. */
  private shadow: { data: T } | undefined;

  constructor(
    private readonly file: string,
    private readonly format: Format<T>,
    private readonly report: Report,
  ) {}

  read(): Promise<T> {
    return this.serial.run(() => this.load());
  }

  /** Applies `change` to what is on disk now, so that another window's writes are kept. */
  update(change: (data: T) => T): Promise<T> {
    return this.serial.run(async () => {
      await mkdir(path.dirname(this.file), { recursive: true, mode: 0o700 });
      const release = await lock(this.file, lockOptions);
      try {
        const data = change(await this.load());
        if (this.shadow) this.shadow = { data };
        else await this.write(JSON.stringify({ format: this.format.version, data }));
        return data;
      } finally {
        await release().catch(() => undefined);
      }
    });
  }

  private write(text: string): Promise<void> {
    return whenFree(() => writeFileAtomic(this.file, text));
  }

  private async load(): Promise<T> {
    if (this.shadow) return this.shadow.data;
    let text: string;
    try {
      text = await readFile(this.file, "utf8");
    } catch (error) {
      if (errorCode(error) === "ENOENT") return this.format.empty();
      throw error;
    }
    try {
      return this.parse(text);
    } catch {
      const aside = `${this.file}.damaged-${Date.now()}`;
      await rename(this.file, aside);
      this.report(`Stored data was damaged and has been set aside as ${aside}. Your threads are unharmed.`);
      return this.format.empty();
    }
  }

  private parse(text: string): T {
    const stored = envelope.parse(JSON.parse(text));
    if (stored.format > this.format.version) {
      this.shadow = { data: this.format.empty() };
      this.report(
        `${this.file} comes from a newer Codex Threads and is left as it is. ` +
          "Update the extension: until then, what belongs there lasts only as long as this window.",
      );
      return this.shadow.data;
    }
    let { data } = stored;
    for (let version = stored.format; version < this.format.version; version++) {
      data = this.format.migrations?.[version]?.(data);
    }
    return this.format.schema.parse(data);
  }
}
