import type { Log } from "../base/log";
import type { Buffers } from "./buffers";
import type { Checkpoints } from "./checkpoints";
import type { Marks } from "./marks";
import type { Presence } from "./presence";

/** What the threads of one folder share. */
export interface Services {
  folder: string;
  checkpoints: Checkpoints;
  marks: Marks;
  presence: Presence;
  buffers: Buffers;
  log: Log;
}
