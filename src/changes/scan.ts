import { readdirSync, type Stats } from "node:fs";
import path from "node:path";
import { statOf } from "../base/files";
import { isRepository } from "../git/head";
import { copyVersion, MAX_FILE_BYTES } from "./disk";
import type { Objects } from "./objects";
import { Rules } from "./rules";
import type { Entry, LeftOut, Tree } from "./tree";
import { makeVersion } from "./version";
import { yieldIfDue } from "./yieldIfDue";

export interface Snapshot {
  tree: Tree;
  /** When the scan began. */
  at: number;
  /** The folders in it that hold a Git repository. */
  repositories: string[];
  overLimit: boolean;
}

export interface ScanOptions {
  objects: Objects;
  /** Our own storage folder, which is skipped if it lies inside the root. */
  storage: string;
  limits: { files: number; bytes: number };
}

/**
 * How far a file's timestamp may lag behind the clock. A timestamp in whole seconds suggests a file system
 * with a resolution of one or two seconds.
 */
export const lagOf = (timestamp: number): number => (timestamp % 1000 === 0 ? 2000 : 20);

/** Looks at every file under a root, and copies those that differ from the previous scan. */
export async function scan(
  root: string,
  previous: Tree | undefined,
  options: ScanOptions,
): Promise<Snapshot> {
  const at = Date.now();
  const walk = new Walk(options);
  const tree = await walk.folder(root, previous, Rules.above(root));
  return { tree, at, repositories: walk.repositories, overLimit: walk.overLimit };
}

const unseen: Entry = { version: null, leftOut: "unreadable", size: 0, mtime: 0, ctime: 0, inode: 0 };

class Walk {
  readonly repositories: string[] = [];
  overLimit = false;
  private files = 0;
  private bytes = 0;

  constructor(private readonly options: ScanOptions) {}

  async folder(dir: string, old: Tree | undefined, outer: Rules): Promise<Tree> {
    const names = readdirSync(dir).filter(
      (name) => name !== ".DS_Store" && (name !== ".git" || isRepository(dir)),
    );
    if (names.includes(".git")) this.repositories.push(dir);
    const rules = outer.within(dir, names);
    const sameRules = old?.rules === rules.signature;
    const prefix = path.join(dir, path.sep);
    const entries = new Map<string, Entry>();
    let same = sameRules;
    for (const name of names) {
      await yieldIfDue();
      const known = old?.entries.get(name);
      // On Windows even `stat` can fail, for example while the file is being deleted.
      const entry = await this.entry(prefix + name, known, rules, sameRules).catch(() => ({
        ...(known ?? unseen),
        recheck: true,
      }));
      if (entry) entries.set(name, entry);
      same &&= entry === known;
    }
    return same && old?.entries.size === entries.size ? old : { entries, rules: rules.signature };
  }

  private async entry(file: string, old: Entry | undefined, rules: Rules, sameRules: boolean) {
    const stats = statOf(file);
    if (!stats || !(stats.isFile() || stats.isDirectory() || stats.isSymbolicLink())) return undefined;
    const isFolder = stats.isDirectory();
    const vouched = old !== undefined && !old.recheck && matches(old, stats);
    // Matching ignore rules is the slowest part of a scan, so reuse the result if nothing has changed.
    const ignored =
      vouched && sameRules
        ? old.leftOut === "ignored"
        : file === this.options.storage || rules.ignores(file, isFolder);
    // A file that has just become ignored is copied one last time, so that this turn's edit can be undone.
    const leaving = ignored && !sameRules && old?.version != null;

    const leftOut = ignored && !leaving ? "ignored" : this.admit(stats);
    if (leftOut) {
      return vouched && old.leftOut === leftOut ? old : describe(stats, { version: null, leftOut });
    }
    try {
      if (isFolder) {
        const tree = await this.folder(file, old?.tree, rules);
        if (vouched && !leaving && tree === old.tree) return old;
        return describe(stats, { version: makeVersion(stats.mode), tree, recheck: leaving });
      }
      if (vouched && !leaving && !old.leftOut) return old;
      // A second write within one tick of the file system's clock would not change the timestamps.
      const recheck = leaving || Math.abs(Date.now() - stats.ctimeMs) <= lagOf(stats.ctimeMs);
      return describe(stats, { version: await copyVersion(this.options.objects, file, stats), recheck });
    } catch {
      return statOf(file) && describe(stats, { version: null, leftOut: "unreadable", recheck: true });
    }
  }

  private admit(stats: Stats): LeftOut | undefined {
    if (stats.isFile() && stats.size > MAX_FILE_BYTES) return "large";
    const { files, bytes } = this.options.limits;
    this.overLimit ||= ++this.files > files || (this.bytes += stats.size) > bytes;
    return this.overLimit ? "overLimit" : undefined;
  }
}

const sizeOf = (stats: Stats) => (stats.isDirectory() ? -1 : stats.size);

const matches = (entry: Entry, stats: Stats) =>
  entry.ctime === stats.ctimeMs &&
  entry.mtime === stats.mtimeMs &&
  entry.size === sizeOf(stats) &&
  entry.inode === stats.ino;

function describe(stats: Stats, rest: Pick<Entry, "version" | "leftOut" | "tree" | "recheck">): Entry {
  return { size: sizeOf(stats), mtime: stats.mtimeMs, ctime: stats.ctimeMs, inode: stats.ino, ...rest };
}
