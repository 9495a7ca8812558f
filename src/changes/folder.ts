import type { Log } from "../base/log";
import type { Store } from "../base/store";
import { ActiveThreads } from "./activeThreads";
import { type Buffers, noBuffers } from "./buffers";
import { Checkpoints, defaultLimits, type Limits } from "./checkpoints";
import { Marks } from "./marks";
import type { Services } from "./services";
import { ThreadChanges } from "./thread";
import type { ThreadCommands } from "./types";

interface Options {
  /** A real path. */
  folder: string;
  store: Store;
  log: Log;
  buffers?: Buffers | undefined;
  limits?: Partial<Limits>;
}

/** The checkpoints and review marks of one workspace folder. Creating it reads and writes nothing. */
export class FolderChanges {
  readonly marks: Marks;
  private readonly services: Services;
  private readonly threads = new Set<ThreadChanges>();

  constructor({ folder, store, log, buffers = noBuffers, limits }: Options) {
    const own = store.child("changes");
    const checkpoints = new Checkpoints(own, { ...defaultLimits, ...limits });
    this.marks = new Marks(own, checkpoints, buffers, log);
    this.services = {
      folder,
      checkpoints,
      marks: this.marks,
      activeThreads: new ActiveThreads(own),
      buffers,
      log,
    };
  }

  thread(store: Store, commands: ThreadCommands): ThreadChanges {
    const thread = new ThreadChanges(this.services, store, commands, () => this.threads.delete(thread));
    this.threads.add(thread);
    return thread;
  }

  /** Reads the content of one side of a `Comparison`. */
  read(hash: string): Promise<Buffer> {
    return this.services.checkpoints.objects.get(hash);
  }

  async dispose(): Promise<void> {
    await Promise.all([...this.threads].map((thread) => thread.dispose()));
  }
}
