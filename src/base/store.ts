import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { readdir, rename, rm } from "node:fs/promises";
import path from "node:path";
import pLimit from "p-limit";
import * as z from "zod";
import { makeFolder, replaceFile, whileLocked } from "./atomicFile";
import { isDiskFull, unlessDiskFull } from "./diskFull";
import { errorCode, errorMessage } from "./errors";
import { inSlice } from "./inSlice";

export interface Format<T> {
  /** Raise it when the shape changes, and add a migration from the version before. */
  version: number;
  schema: z.ZodType<T>;
  empty: () => T;
  /** `migrations[n]` turns the data of version n into that of version n + 1. */
  migrations?: Record<number, (data: unknown) => unknown>;
}

export const firstFormat = <T>(schema: z.ZodType<T>): Format<T> => ({
  version: 1,
  schema,
  empty: () => schema.parse({}),
});

/** Tells the user. A problem that `recurs` is worth telling again after they have dismissed it. */
type Report = (problem: string, recurs?: boolean) => void;

const envelope = z.object({ format: z.int().positive(), data: z.unknown() });

const DAMAGED = ".damaged-";

/** The same for every file, so that a full disk is one message and not one for each. */
export function describeFailedWrite(error: unknown): string {
  const cause = isDiskFull(error)
    ? "its disk is full. Free some space"
    : `its storage refused the write (${errorCode(error) ?? errorMessage(error)}). Check that disk`;
  return (
    `Codex Threads cannot store your latest changes: ${cause} before you close this window. ` +
    "What was stored before is unchanged."
  );
}

export const describeNewerFormat = (file: string): string =>
  `${file} comes from a newer Codex Threads and is left as it is. ` +
  "Update the extension: until then, what belongs there lasts only as long as this window.";

/** A folder of our own data. Nothing is created on disk before the first write. */
export class Store {
  constructor(
    readonly dir: string,
    readonly report: Report,
  ) {}

  child(...names: string[]): Store {
    return new Store(path.join(this.dir, ...names.map(safeName)), this.report);
  }

  document<T>(name: string, format: Format<T>): StoredDocument<T> {
    return new StoredDocument(path.join(this.dir, `${safeName(name)}.json`), format, this.report);
  }

  /** The names of the files and folders in it. */
  list(): Promise<string[]> {
    return readdir(this.dir).catch((error: unknown) => {
      if (errorCode(error) === "ENOENT") return [];
      throw error;
    });
  }

  /** Whether a damaged copy of this document has ever been set aside. */
  async wasDamaged(name: string): Promise<boolean> {
    return (await this.list()).some((file) => file.startsWith(`${safeName(name)}.json${DAMAGED}`));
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
  private readonly inOrder = pLimit(1);
  /** The data, kept in memory only, when the file is of a newer format and so must not be written. */
  private shadow: { data: T } | undefined;
  /** The file as it was last read or written, which mends it if it is damaged meanwhile. */
  private lastGood: string | undefined;
  /** The changes that a full disk has refused. They show in every read, and go along with the next write. */
  private kept: ((data: T) => T)[] = [];

  constructor(
    private readonly file: string,
    private readonly format: Format<T>,
    private readonly report: Report,
  ) {}

  read(): Promise<T> {
    return this.inOrder(() => this.loadWithKept());
  }

  /**
   * Applies `change` to what is on disk now, so that another window's writes are kept.
   * If it rejects, the file is as it was and the user has been told.
   */
  update(change: (data: T) => T): Promise<T> {
    return this.inOrder(() => this.store(change));
  }

  /** Like `update`, but on a full disk it resolves, and the change holds in memory until it can be stored. */
  updateOrKeep(change: (data: T) => T): Promise<void> {
    return this.inOrder(async () => {
      if (!(await unlessDiskFull(this.store(change)))) this.kept.push(change);
    });
  }

  /** Tries again to store what `updateOrKeep` has kept. */
  flush(): Promise<void> {
    return this.inOrder(async () => {
      if (this.kept.length > 0) await unlessDiskFull(this.store((data) => data));
    });
  }

  private async store(change: (data: T) => T): Promise<T> {
    try {
      await makeFolder(path.dirname(this.file));
      return await whileLocked(this.file, async () => {
        const data = change(await this.loadWithKept());
        if (this.shadow) this.shadow = { data };
        else await this.write(JSON.stringify({ format: this.format.version, data }));
        this.kept = [];
        return data;
      });
    } catch (error) {
      this.report(describeFailedWrite(error), true);
      throw error;
    }
  }

  private async loadWithKept(): Promise<T> {
    return this.kept.reduce<T>((data, change) => change(data), await this.load());
  }

  private async write(text: string): Promise<void> {
    await replaceFile(this.file, text);
    this.lastGood = text;
  }

  private async load(): Promise<T> {
    if (this.shadow) return this.shadow.data;
    let text: string;
    try {
      text = await inSlice(() => readFileSync(this.file, "utf8"));
    } catch (error) {
      if (errorCode(error) === "ENOENT") return this.format.empty();
      throw error;
    }
    try {
      const data = this.parse(text);
      this.lastGood = text;
      return data;
    } catch {
      return this.setAside();
    }
  }

  private async setAside(): Promise<T> {
    const aside = `${this.file}${DAMAGED}${Date.now()}`;
    await rename(this.file, aside);
    const outcome = this.lastGood ? "This window's copy takes its place." : "What it held is missing here.";
    this.report(`Stored data was damaged and has been set aside as ${aside}. ${outcome}`);
    if (!this.lastGood) return this.format.empty();
    await this.write(this.lastGood);
    return this.parse(this.lastGood);
  }

  private parse(text: string): T {
    const stored = envelope.parse(JSON.parse(text));
    if (stored.format > this.format.version) {
      this.shadow = { data: this.format.empty() };
      this.report(describeNewerFormat(this.file));
      return this.shadow.data;
    }
    let { data } = stored;
    for (let version = stored.format; version < this.format.version; version++) {
      data = this.format.migrations?.[version]?.(data);
    }
    return this.format.schema.parse(data);
  }
}
