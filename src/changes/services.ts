import type { Log } from "../base/log";
import type { ActiveThreads } from "./activeThreads";
import type { Buffers } from "./buffers";
import type { Checkpoints } from "./checkpoints";
import type { Marks } from "./marks";

/** What the threads of one folder share. */
export interface Services {
  folder: string;
  checkpoints: Checkpoints;
  marks: Marks;
  activeThreads: ActiveThreads;
  buffers: Buffers;
  log: Log;
}
