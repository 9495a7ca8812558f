import { type FSWatcher, watch } from "node:fs";
import path from "node:path";
import pLimit from "p-limit";
import { Emitter } from "vscode-jsonrpc/node";
import { describeFailedWrite, describeNewerFormat, type Store } from "../../base/store";
import type { Entry } from "./entries";
import { History } from "./history";
import { LogFile } from "./logFile";

/** What has just been added to a log. Undefined if the whole of it was read anew. */
export type News = { entries: Entry[]; fromElsewhere: boolean } | undefined;

/** What an earlier release has stored, with which a new log begins. */
export interface FormerRecords {
  exist(): boolean;
  read(): Promise<Entry[]>;
}

/**
 * The one record of what was written, undone, redone and kept in a folder, which its windows share.
 * No method rejects: what cannot be stored holds in memory, goes with the next write, and the user is told.
 */
export class Log {
  history = new History();
  private readonly didChange = new Emitter<News>();
  readonly onChange = this.didChange.event;
  private readonly file: LogFile;
  private readonly inOrder = pLimit(1);
  private unstored: Entry[] = [];
  private watcher: FSWatcher | undefined;
  private disposed = false;

  constructor(
    private readonly store: Store,
    /** Unset once there is nothing left to take from them. */
    private former: FormerRecords | undefined,
  ) {
    this.file = new LogFile(path.join(store.dir, "history.jsonl"));
  }

  /** Takes in what other windows have added. False if `history` may lack some of what is stored. */
  refresh(): Promise<boolean> {
    return this.inOrder(async () => {
      try {
        await this.catchUp();
        if (this.former) await this.writing(() => Promise.resolve());
        return !this.former && !this.file.isNewer;
      } catch {
        return false;
      }
    });
  }

  /** A function is called under the lock, on the very latest history, so that two windows never add the same. */
  append(entries: Entry[] | ((history: History) => Entry[]), { durable = false } = {}): Promise<void> {
    if (Array.isArray(entries) && entries.length === 0) return Promise.resolve();
    return this.inOrder(async () => {
      let fresh: Entry[] | undefined;
      const take = () => {
        fresh = Array.isArray(entries) ? entries : entries(this.history);
        this.unstored = this.unstored.concat(fresh);
        for (const entry of fresh) this.history.apply(entry);
        return fresh;
      };
      await this.writing(async () => {
        take();
        if (this.unstored.length === 0 || this.file.isNewer) return;
        await this.file.append(this.unstored, durable);
        this.unstored = [];
      });
      this.didChange.fire({ entries: fresh ?? take(), fromElsewhere: false });
    });
  }

  /** Rewrites the log, to drop what is no longer kept. */
  compact(filter: (entries: Entry[], history: History) => Entry[]): Promise<void> {
    return this.inOrder(() =>
      this.writing(async () => {
        if (this.file.isNewer) return;
        this.file.rewind();
        const entries = filter((await this.file.read()).entries.concat(this.unstored), this.history);
        await this.file.replace(entries);
        this.unstored = [];
        this.rebuild(entries);
      }),
    );
  }

  async dispose(): Promise<void> {
    this.disposed = true;
    this.watcher?.close();
    await this.inOrder(() => undefined);
  }

  private async writing(task: () => Promise<void>): Promise<void> {
    try {
      await this.file.locked(async () => {
        await this.catchUp();
        await this.migrate();
        await task();
      });
      this.watch();
    } catch (error) {
      this.store.report(describeFailedWrite(error), true);
    }
  }

  private async migrate(): Promise<void> {
    if (!this.former) return;
    const entries = await this.former.read();
    this.rebuild(entries.concat(this.unstored));
    await this.file.replace(entries);
    this.former = undefined;
  }

  private async catchUp(): Promise<void> {
    const { fromStart, entries } = await this.file.read();
    if (this.file.exists || !this.former?.exist()) this.former = undefined;
    this.watch();
    if (fromStart) {
      if (this.file.isNewer) this.store.report(describeNewerFormat(this.file.file));
      this.rebuild(entries.concat(this.unstored));
    } else if (entries.length > 0) {
      for (const entry of entries) this.history.apply(entry);
      this.didChange.fire({ entries, fromElsewhere: true });
    }
  }

  private rebuild(entries: Entry[]): void {
    this.history = new History();
    for (const entry of entries) this.history.apply(entry);
    this.didChange.fire(undefined);
  }

  private watch(): void {
    if (this.watcher || this.disposed || !this.file.exists) return;
    try {
      const changed = (name: string | null) =>
        name === path.basename(this.file.file) && this.inOrder.pendingCount === 0;
      this.watcher = watch(
        this.store.dir,
        { persistent: false },
        (_, name) => changed(name) && void this.refresh(),
      );
      this.watcher.on("error", () => this.watcher?.close());
    } catch {
      // The system is out of watchers. Every undo and every write still reads the log first.
    }
  }
}
