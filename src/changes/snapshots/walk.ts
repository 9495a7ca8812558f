import { readdirSync, type Stats } from "node:fs";
import path from "node:path";
import { isRecent, statOf } from "../../base/files";
import type { Staged } from "../../git/staged";
import type { Wanted } from "./copier";
import { MAX_FILE_BYTES, MAX_IGNORED_BYTES, MAX_TRACKED_BYTES, modeAt } from "./disk";
import { type Place, relativeTo, type Repositories } from "./repositories";
import { dependencyFolders, skippedNames } from "./rules";
import type { Selection } from "./selection";
import type { Shortcuts } from "./shortcuts";
import { type Entry, isFolderEntry, type LeftOut, type Tree } from "./tree";
import { makeVersion } from "./version";
import { isDue } from "./yieldIfDue";

/** How many names are listed in one ignored folder, and in all of them, to know where a file was moved from. */
const LISTED_IGNORED = { each: 5000, all: 50_000 };

interface Options {
  repositories: Repositories;
  shortcuts: Shortcuts;
  /** There is an earlier snapshot to compare with. */
  compares: boolean;
  /** Our own storage folder, which is skipped if it lies inside the root. */
  storage: string;
  maxEntries: number;
  /** The covered folders of the previous full scan by inode, so that the files of a renamed one are not read again. */
  knownFolders: Map<number, Tree>;
  /** Whether the copy that an unchanged entry names can still be had. */
  isBacked: (entry: Entry) => boolean;
  breathe: () => Promise<void>;
}

/** A folder that is being walked. */
interface Folder extends Place {
  /** If set, the other names keep their entries unseen. */
  only: Selection | undefined;
  /** Files that are copied even if they are ignored. */
  pinned: Selection | undefined;
  /** Set within an ignored folder: how many more names may be listed there. */
  ignored?: { room: number } | undefined;
  /** It has only just become ignored. Its files are copied one last time, so that this turn's edits can be undone. */
  leaving?: boolean;
  tracked?: ReturnType<Staged["in"]>;
  /** No name in it has come or gone. */
  sameNames?: boolean;
}

/** What only the scan that made an entry knows of it. `born` is 0 if the file system does not say. */
export type Sightings = Map<Entry, { born: number; ignored: boolean }>;

const unseen: Entry = {
  version: null,
  leftOut: "unreadable",
  size: 0,
  mtime: 0,
  ctime: 0,
  inode: 0,
  recheck: true,
};

/** Looks at the stamps of the files under a root. It reads none, and lists in `wanted` those that need a copy. */
export class Walk {
  readonly wanted: Wanted[] = [];
  readonly sightings: Sightings = new Map();
  readonly folders = new Map<number, Tree>();
  /** The folders whose every name was looked at. Those of no use to `shortcuts` have no tree here. */
  readonly listed = new Map<string, Tree | undefined>();
  overLimit = false;
  /** How many files and folders are not ignored. */
  entries = 0;
  private ignoredRoom = LISTED_IGNORED.all;

  constructor(private readonly options: Options) {}

  async folder(dir: string, old: Tree | undefined, outer: Folder, isRoot = false): Promise<Tree> {
    const { repositories, shortcuts } = this.options;
    const mayCut =
      old && outer.sameNames && !outer.only && !outer.ignored && outer.repository === repositories.outermost;
    const few = mayCut ? shortcuts.namesIn(dir) : undefined;
    const names = few ?? this.namesIn(dir, old, outer);
    const has = (name: string) =>
      few ? !!old?.entries.has(name) : outer.only ? !!statOf(path.join(dir, name)) : names.includes(name);
    const nested = !isRoot && !outer.ignored && has(".git") && (await repositories.at(dir));
    const folder = { ...outer, ...nested };
    folder.tracked = trackedIn(dir, folder);
    if (!folder.ignored && has(".gitignore")) folder.rules = folder.rules.within(dir);
    if (few && old) this.entries += old.entries.size - few.length;

    const prefix = path.join(dir, path.sep);
    const changed = new Map<string, Entry | undefined>();
    let known = 0;
    for (const name of names) {
      if (isDue()) await this.options.breathe();
      if (skippedNames.has(name)) continue;
      const before = old?.entries.get(name);
      if (before) known++;
      let entry: Entry | undefined;
      try {
        const found = this.entry(prefix + name, name, before, folder);
        entry = found instanceof Promise ? await found : found;
      } catch {
        // On Windows even `stat` can fail, for example while the file is being deleted.
        entry = before?.recheck ? before : { ...(before ?? unseen), recheck: true };
      }
      if (entry !== before) changed.set(name, entry);
    }
    if (old && !few && !folder.only && known < old.entries.size) {
      const present = new Set(names);
      for (const name of old.entries.keys()) if (!present.has(name)) changed.set(name, undefined);
    }
    const tree = old && changed.size === 0 ? old : withChanges(old, changed);
    if (!few) {
      this.listed.set(
        dir,
        folder.repository === repositories.outermost && !folder.ignored ? tree : undefined,
      );
    }
    return tree;
  }

  private namesIn(dir: string, old: Tree | undefined, folder: Folder): string[] {
    const { only, ignored, pinned, leaving, sameNames } = folder;
    if (only) return [...only.keys()];
    if (!ignored || leaving) return readdirSync(dir);

    const room = Math.min(ignored.room, this.ignoredRoom);
    const known = [...(old?.entries ?? [])];
    const all = room <= 0 ? [] : sameNames ? known.map(([name]) => name) : readdirSync(dir);
    const listed = all.slice(0, room);
    ignored.room -= listed.length;
    this.ignoredRoom -= listed.length;
    const tracked = trackedIn(dir, folder)?.keys() ?? [];
    const copied = known.filter(([, entry]) => holdsCopy(entry)).map(([name]) => name);
    return [...new Set([...listed, ...tracked, ...copied, ...(pinned?.keys() ?? [])])];
  }

  private entry(file: string, name: string, old: Entry | undefined, folder: Folder) {
    const pinned = !!folder.pinned?.has(name);
    const staged = folder.tracked?.get(name);
    const listedOnly = !!folder.ignored && !pinned && !(folder.leaving && old?.version) && !staged;
    if (listedOnly && folder.sameNames && old?.leftOut && !isFolderEntry(old)) return old;

    const stats = statOf(file);
    if (!stats) return undefined;
    if (!folder.ignored && ++this.entries > this.options.maxEntries) this.overLimit = true;
    if (stats.isDirectory()) return this.subfolder(file, name, stats, old, folder);
    if (!stats.isFile() && !stats.isSymbolicLink()) return undefined;

    const unchanged = old !== undefined && !old.recheck && matches(old, stats);
    // A patch's files are always read, since a copy may have been damaged without a trace.
    if (unchanged && !pinned && !listedOnly && !old.leftOut && this.options.isBacked(old)) return old;

    const ignored = !staged && (!!folder.ignored || folder.rules.ignores(file, false));
    const leftOut = listedOnly ? "ignored" : sizeLimit(stats, !!staged, ignored && !pinned);
    if (unchanged && old.leftOut && old.leftOut === (leftOut ?? (!pinned && "overLimit"))) return old;
    const entry = this.describe(stats, ignored, leftOut);
    const isLent = folder.repository === this.options.repositories.outermost;
    if (!leftOut) {
      this.wanted.push({
        file,
        mode: modeAt(stats),
        entry,
        staged: isLent ? staged : undefined,
        urgent: pinned || !!old?.version,
      });
    }
    return entry;
  }

  private async subfolder(dir: string, name: string, stats: Stats, old: Entry | undefined, outer: Folder) {
    if (dir === this.options.storage) return undefined;
    const ignored = !!outer.ignored || outer.rules.ignores(dir, true);
    const sameStamps = old !== undefined && !old.recheck && matches(old, stats);
    const only = outer.only?.get(name);
    const renamed = old?.tree || only?.size ? undefined : this.options.knownFolders.get(stats.ino);
    const folder: Folder = {
      rules: outer.rules,
      repository: outer.repository,
      only: only?.size ? only : undefined,
      pinned: outer.pinned?.get(name),
      ignored:
        dependencyFolders.has(name) && ignored
          ? { room: 0 }
          : (outer.ignored ?? (ignored ? { room: LISTED_IGNORED.each } : undefined)),
      leaving: ignored && !!(old ? old.version : renamed),
      // On FAT, whose times count in hundredths of a second at best, a folder's may ignore its entries.
      sameNames: sameStamps && stats.ctimeMs % 10 !== 0,
    };
    let leftOut: LeftOut | undefined = ignored ? "ignored" : this.overLimit ? "overLimit" : undefined;
    let tree: Tree | undefined;
    try {
      if (leftOut !== "overLimit") tree = await this.folder(dir, old?.tree ?? renamed, folder);
    } catch {
      if (!statOf(dir)) return undefined;
      leftOut ??= "unreadable";
    }
    if (tree && !ignored) this.folders.set(stats.ino, tree);
    if (sameStamps && tree === old.tree && leftOut === old.leftOut) return old;
    // A look at a few names has not seen the rest, so what held for the folder still does.
    if (folder.only && old?.tree) return tree === old.tree ? old : { ...old, tree };
    const entry = this.describe(stats, ignored, leftOut);
    if (folder.only) entry.recheck = true;
    return Object.assign(entry, { tree, version: leftOut ? null : makeVersion(stats.mode) });
  }

  private describe(stats: Stats, ignored: boolean, leftOut: LeftOut | undefined): Entry {
    const entry: Entry = {
      version: null,
      size: sizeOf(stats),
      mtime: stats.mtimeMs,
      ctime: stats.ctimeMs,
      inode: stats.ino,
    };
    if (leftOut) entry.leftOut = leftOut;
    else if (ignored) entry.ignored = true;
    if (isRecent(stats)) entry.recheck = true;
    if (this.options.compares) this.sightings.set(entry, { born: stats.birthtimeMs, ignored });
    return entry;
  }
}

function withChanges(old: Tree | undefined, changed: Map<string, Entry | undefined>): Tree {
  const entries = new Map(old?.entries);
  changed.forEach((entry, name) => (entry ? entries.set(name, entry) : entries.delete(name)));
  return { entries };
}

const trackedIn = (dir: string, { repository }: Place) => repository?.staged.in(relativeTo(repository, dir));

const holdsCopy = ({ version, tree }: Entry): boolean =>
  version !== null || [...(tree?.entries.values() ?? [])].some(holdsCopy);

function sizeLimit({ size }: Stats, tracked: boolean, ignored: boolean): LeftOut | undefined {
  if (ignored) return size > MAX_IGNORED_BYTES ? "ignored" : undefined;
  return size > (tracked ? MAX_TRACKED_BYTES : MAX_FILE_BYTES) ? "large" : undefined;
}

const sizeOf = (stats: Stats) => (stats.isDirectory() ? -1 : stats.size);

const matches = (entry: Entry, stats: Stats) =>
  entry.ctime === stats.ctimeMs &&
  entry.mtime === stats.mtimeMs &&
  entry.size === sizeOf(stats) &&
  entry.inode === stats.ino;
