import type { Source, Surroundings } from "./files/sources";
import type { Scope } from "./scope";
import type { Skill } from "./skills/select";
import type { ThreadLoad } from "./types";

/** The workspace at one moment, as one thread should know it. */
export interface Snapshot {
  load: ThreadLoad;
  /** The same, with the instruction files where a review finds them. */
  reviewLoad: ThreadLoad;
  scopes: [Scope, ...Scope[]];
  around: Surroundings;
  sources: Source[];
  skills: Skill[];
  skillsComplete: boolean;
  /** The ids of the skills that the message invokes. */
  mentioned: Set<string>;
  /** The folders of the message's attachments that are new to the thread. */
  newlyVisited: string[];
  warnings: string[];
}
