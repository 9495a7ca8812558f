import { rm } from "node:fs/promises";
import path from "node:path";
import { statOf } from "../base/files";
import { Store } from "../base/store";
import { Log } from "./history/log";
import { formerRecords } from "./history/migration";
import { collectCopies, compacted, type Losses, lossesDue } from "./history/retention";
import { Objects } from "./snapshots/objects";
import { Snapshots } from "./snapshots/snapshots";
import { listObjects } from "./snapshots/usage";
import { contentOf, type Version } from "./snapshots/version";

const GIGABYTE = 1024 ** 3;

export const defaultLimits = {
  /** The most names that the snapshot of one root may hold, and the most bytes of copies. */
  entries: 500_000,
  snapshotBytes: GIGABYTE,
  /** From this many tracked files on, Git helps a scan. */
  unassistedFiles: 5000,
  /** All copies of one workspace folder, and those of all other folders together. */
  folderBytes: 2 * GIGABYTE,
  otherFoldersBytes: 4 * GIGABYTE,
  turns: 20_000,
  changes: 100_000,
  days: 30,
};
export type Limits = typeof defaultLimits;

interface Options {
  /** The folder's. */
  store: Store;
  limits: Limits;
  windowId: string;
  breathe: () => Promise<void>;
  /** What is needed now, though no entry of the log says so. */
  inUse: () => { roots: string[]; versions: Version[] };
}

/** All that is stored about a folder's changes, kept within its limits. Creating it reads and writes nothing. */
export class Storage {
  readonly log: Log;
  readonly objects: Objects;
  readonly snapshots: Snapshots;
  /** For files that are needed only while a commit is made. */
  readonly scratchDir: string;
  private othersTidied = false;

  constructor(private readonly options: Options) {
    const { store, limits, breathe } = options;
    const own = store.child("changes");
    this.scratchDir = own.child("scratch").dir;
    this.log = new Log(own, formerRecords(store));
    this.objects = new Objects(own.child("objects").dir, {
      maxBytes: limits.folderBytes,
      needed: (fits) => this.needed(fits),
    });
    const tracking = { objects: this.objects, storage: path.dirname(store.dir), limits, breathe };
    this.snapshots = new Snapshots(tracking, () => this.log.history.trees);
  }

  /** Drops what has passed a limit other than the size of this folder's copies, which is never passed. */
  async tidy(): Promise<void> {
    const losses = lossesDue(this.log.history, this.options.limits);
    if (losses) await this.drop(losses);
    if (this.othersTidied) return;
    this.othersTidied = true;
    await this.tidyOtherFolders();
  }

  drop(losses: Losses): Promise<void> {
    return this.log.compact((entries, history) => compacted(entries, history, losses));
  }

  /** To make room it gives up the snapshots of roots that are not in use, and then the oldest turns. */
  private async needed(fits: (hashes: Set<string>) => boolean): Promise<Set<string> | undefined> {
    if (!(await this.log.refresh())) return undefined;
    const { roots, versions } = this.options.inUse();
    const turns = [...this.log.history.turns.values()].filter(({ changes }) => changes.length > 0);
    const intended = [...this.log.history.intents.values()].flatMap(({ writes }) =>
      writes.flatMap(({ before, after }) => [before, after]),
    );
    // The tools that run in another window, or ran in one that died, will be compared with that window's snapshots.
    const others = [...this.log.history.windows.values()].filter(
      ({ id, open }) => open.length > 0 && id !== this.options.windowId,
    );
    const elsewhere = await this.snapshots.neededBy(others.flatMap(({ trees }) => Object.entries(trees)));
    const withTurns = (snapshots: Set<string>, first: number) => {
      const hashes = new Set([
        ...snapshots,
        ...elsewhere,
        ...[...versions, ...intended].map((version) => contentOf(version) ?? ""),
      ]);
      for (const turn of turns.slice(first)) collectCopies(turn, hashes);
      return hashes;
    };
    const all = withTurns(await this.snapshots.needed(), 0);
    if (fits(all)) return all;

    const snapshots = await this.snapshots.needed(roots);
    // If even that is not enough, the new copy is refused rather than all history lost.
    if (!fits(withTurns(snapshots, Infinity))) return withTurns(snapshots, 0);
    let first = 0;
    while (!fits(withTurns(snapshots, first))) first += Math.ceil(turns.length / 16);
    if (first > 0) await this.drop({ expired: turns.slice(0, first) });
    return withTurns(snapshots, first);
  }

  /** A folder that is never opened again cannot tidy itself. Those that were used longest ago go first. */
  private async tidyOtherFolders(): Promise<void> {
    const { store, limits } = this.options;
    const folders = new Store(path.dirname(store.dir), store.report);
    const others = (await folders.list())
      .filter((name) => name !== path.basename(store.dir))
      .map((name) => path.join(folders.dir, name, "changes"))
      .map((dir) => ({ dir, usedAt: statOf(dir)?.mtimeMs ?? 0 }))
      .filter(({ usedAt }) => usedAt > 0);
    if (others.length * limits.folderBytes <= limits.otherFoldersBytes) return;
    let bytes = 0;
    for (const { dir } of others.sort((a, b) => b.usedAt - a.usedAt)) {
      for (const { size } of await listObjects(path.join(dir, "objects"))) bytes += size;
      if (bytes > limits.otherFoldersBytes) await rm(dir, { recursive: true, force: true });
    }
  }
}
