import { ancestry, isInside } from "../../base/paths";
import type { DiskChange } from "../snapshots/changes";
import { hasFile } from "../snapshots/version";
import type { TurnSetup } from "../types";

/** Some files and folders, with all that is in them. */
export class Paths {
  private readonly own: Set<string>;
  private readonly above: Set<string>;

  constructor(readonly list: string[]) {
    this.own = new Set(list);
    this.above = new Set(list.flatMap((file) => ancestry(file).slice(0, -1)));
  }

  /** Writing a file can also make or remove the folders above it. */
  explain(change: DiskChange): boolean {
    const holds = (file: string) => ancestry(file).some((each) => this.own.has(each));
    return (
      holds(change.path) ||
      (!!change.from && holds(change.from)) ||
      (!hasFile(change) && this.above.has(change.path))
    );
  }
}

/** One patch, command or MCP call of Codex. */
export interface ToolRun {
  kind: "patch" | "command";
  thread: string;
  turn: string;
  /** As it is shown. */
  by: string;
  roots: string[];
  /** Set for a patch, which writes nothing else. */
  paths?: Paths;
  /** A patch's moves, from the new path to the old. */
  moves?: Map<string, string>;
  reach: TurnSetup["reach"];
  /** False before it starts, and while it waits for an approval. */
  writing: boolean;
  awaitsApproval?: boolean;
  /** It has outlived its turn. */
  background?: boolean;
  /** Why nothing that it seems to write is surely its own. */
  doubt?: string | undefined;
}

/** A write through the editor or by Undo, or with no `paths` a command in the user's terminal. */
export interface UserRun {
  kind: "user";
  paths?: Paths;
  writing: boolean;
  /** It is an undo or a redo, which logs its own moves. */
  logged?: boolean;
}

export type Run = ToolRun | UserRun;

export interface Claim {
  run: ToolRun;
  unsure: string | undefined;
}

/** What else is known of the time between two scans. */
export interface Signs {
  /** HEAD, the stash or what is staged has changed in the repository of the change. */
  git?: boolean;
  otherWindow?: boolean;
  /** The scan before this one failed. */
  missedScan?: boolean;
  /** The file is ignored, and was already changing before the tools began, as a server's log does. */
  inUse?: boolean;
}

const doubts = {
  background: "A command of this turn was still running, but anyone may have made this change.",
  git: "HEAD, the stash or what is staged changed meanwhile, so someone else was at work.",
  inUse: "It was changing just before too, so another program seems to be writing it.",
  missedScan: "The checkpoint before it could not be taken, so this change may be older.",
  otherThread: "Another thread was writing here at the same time.",
  otherWindow: "Another window was at work here at the same time.",
  terminal: "A command of yours was running in the terminal.",
  predates: "It seems to have come from somewhere that Undo does not cover, so this may be its only copy.",
};

/** The runs that a change is put down to, one for each thread that could have made it. `runs` are oldest first. */
export function claimsOn(change: DiskChange, runs: Run[], signs: Signs): Claim[] {
  const able = runs.filter((run) => run.writing && canMake(run, change));
  if (able.some(({ kind, paths }) => kind === "user" && paths)) return [];
  const tools = able.filter((run) => run.kind !== "user");
  const patches = tools.filter(({ kind }) => kind === "patch");
  const foreground = tools.filter(({ background }) => !background);
  // What only a leftover command could have made, while Git was at work, is surely someone else's.
  const likeliest = [patches, foreground, signs.git ? [] : tools].find((some) => some.length > 0) ?? [];
  const byThread = new Map(likeliest.map((run) => [run.thread, run]));

  const doubtAbout = (run: ToolRun) => {
    if (signs.missedScan && run.kind !== "patch") return doubts.missedScan;
    if (run.kind === "patch") return run.doubt ?? (byThread.size > 1 ? doubts.otherThread : undefined);
    if (run.background) return doubts.background;
    if (signs.git && !likeliest.some(couldRunGit)) return doubts.git;
    if (run.doubt) return run.doubt;
    if (byThread.size > 1) return doubts.otherThread;
    if (signs.otherWindow) return doubts.otherWindow;
    if (signs.inUse) return doubts.inUse;
    if (able.some(({ kind }) => kind === "user")) return doubts.terminal;
    return change.predates ? doubts.predates : undefined;
  };
  return [...byThread.values()].map((run) => ({ run, unsure: doubtAbout(run) }));
}

export function canMake(run: Run, change: DiskChange): boolean {
  if (run.paths || run.kind === "user") return run.paths?.explain(change) ?? true;
  return run.reach !== "nowhere" && run.roots.some((root) => isInside(root, change.path));
}

/** The sandbox keeps a command out of `.git`. */
const couldRunGit = ({ reach, by }: ToolRun) => reach === "anywhere" && /\bgit\b/.test(by);
