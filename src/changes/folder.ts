import { errorMessage } from "../base/errors";
import type { Log } from "../base/log";
import { isInside } from "../base/paths";
import type { Store } from "../base/store";
import { Presence } from "./attribution/presence";
import { scanQueue } from "./attribution/scanQueue";
import { Timeline } from "./attribution/timeline";
import { UserActivity } from "./attribution/userActivity";
import { type Buffers, noBuffers } from "./buffers";
import { FileStates } from "./fileStates";
import type { FileStep } from "./history/entries";
import { isUndone, leftOf } from "./history/history";
import { changesIn } from "./history/listing";
import { Overview } from "./overview";
import { Restorer } from "./restore/restorer";
import { Marks } from "./reviewMarks";
import { defaultLimits, type Limits, Storage } from "./storage";
import { type Shared, ThreadChanges } from "./thread";
import { Relocation } from "./transfer/relocation";
import { Transfers } from "./transfer/transfers";
import type { ThreadWork, UndoOptions, UndoOutcome } from "./types";

const noWork: ThreadWork = {
  turnId: () => "",
  isWorking: () => false,
  commands: () => Promise.resolve([]),
  stop: () => Promise.resolve(),
};

interface Options {
  /** A real path. */
  folder: string;
  store: Store;
  log: Log;
  buffers?: Buffers | undefined;
  limits?: Partial<Limits>;
  /** The file is of a worktree that is not on disk now. */
  isAway?: (file: string) => boolean;
}

/** The snapshots, history and review marks of one workspace folder and its worktrees. Creating it reads and writes nothing. */
export class FolderChanges {
  readonly marks: Marks;
  readonly overview: Overview;
  readonly fileStates: FileStates;
  readonly transfers: Transfers;
  readonly relocation: Relocation;
  readonly presence = new Presence();
  private readonly shared: Shared;
  private readonly threads = new Set<ThreadChanges>();

  constructor({ folder, store, log, buffers = noBuffers, limits, isAway = () => false }: Options) {
    const { presence } = this;
    const storage: Storage = new Storage({
      store,
      limits: { ...defaultLimits, ...limits },
      windowId: presence.id,
      breathe: scanQueue.breathe,
      inUse: () => ({ roots: timeline.rootsInUse, versions: this.marks.derived }),
    });
    const timeline = new Timeline({ folder, storage, presence, buffers });
    const user = new UserActivity(timeline, buffers);
    const restorer = new Restorer({ storage, timeline, user, presence, buffers, isAway });
    const marks = (this.marks = new Marks(storage, restorer, isAway));
    this.overview = new Overview(storage.log);
    this.fileStates = new FileStates(storage, timeline);
    this.transfers = new Transfers(storage, restorer, marks);
    this.relocation = new Relocation(storage, restorer, marks);
    this.shared = {
      folder,
      windowId: presence.id,
      storage,
      timeline,
      restorer,
      marks,
      buffers,
      activityChanged: () => user.listen([...this.threads].some((thread) => thread.isActive)),
      logFailure: (task) => task().catch((error: unknown) => log.warn(`Checkpoints: ${errorMessage(error)}`)),
    };
  }

  /** `folder` is the directory that the thread works in. */
  thread(key: string, work: ThreadWork, folder = this.shared.folder): ThreadChanges {
    const thread = new ThreadChanges({ ...this.shared, folder }, key, work, () =>
      this.threads.delete(thread),
    );
    this.threads.add(thread);
    return thread;
  }

  /** What turns have certainly done below a directory and has not been undone, oldest first, with each turn's time. */
  standingIn(directory: string, thread?: string): (FileStep & { at: number })[] {
    const { history } = this.shared.storage.log;
    return (thread ? changesIn(history.turnsOf(thread)) : [...history.changes.values()])
      .filter((change) => isInside(directory, change.path) && !change.unsure && !isUndone(change))
      .map((change) => {
        const { path, from, before, turn } = change;
        return { path, from, before, after: leftOf(change), at: turn.at };
      });
  }

  /** A transfer is undone as a turn is, of a thread in which nothing ever runs. */
  async undoTransfer(key: string, id: string, options: UndoOptions): Promise<UndoOutcome> {
    const thread = this.thread(key, noWork, this.shared.storage.log.history.turns.get(id)?.roots[0]);
    return thread.undo({ turn: id }, options).finally(() => thread.dispose());
  }

  /** Reads the content of one side of a `Comparison`. */
  read(hash: string): Promise<Buffer> {
    return this.shared.storage.objects.get(hash);
  }

  /** The user has saved a file, perhaps after taking an undo back with Ctrl+Z. */
  async saved(file: string): Promise<void> {
    const { storage, restorer, logFailure } = this.shared;
    if (storage.log.history.reversals.has(file)) {
      await logFailure(() => restorer.exclusive(() => restorer.catchUp([file])));
    }
  }

  /** The user has renamed files or folders in the editor. Their marks go with them. */
  async renamed(moves: [from: string, to: string][]): Promise<void> {
    const marked = this.marks.files.filter(({ path }) => moves.some(([from]) => isInside(from, path)));
    const roots = new Set(marked.flatMap(({ changes }) => changes.flatMap(({ turn }) => turn.roots)));
    if (roots.size > 0) await this.shared.timeline.look([...roots], { only: moves.flat() });
  }

  /** Removes the record of a deleted thread. */
  async forget(key: string): Promise<void> {
    const { storage, restorer } = this.shared;
    await restorer.exclusive(async () => {
      await storage.log.refresh();
      if (storage.log.history.turnsOf(key).length > 0) await storage.drop({ thread: key });
    });
  }

  async dispose(): Promise<void> {
    const { storage, restorer, timeline } = this.shared;
    await Promise.all([...this.threads].map((thread) => thread.dispose()));
    // Wait for pending writes: the process may exit next, and an interrupted write leaves its lock behind.
    await restorer.exclusive(() => timeline.dispose());
    await this.marks.settled();
    await storage.log.dispose();
    this.presence.dispose();
  }
}
