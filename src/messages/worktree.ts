export type Destination = "folder" | "worktree";

/** The names of a folder's worktrees differ only in their last part. */
export const shortName = (worktree: string): string => worktree.replace(/^.*-/, "");

/** The worktree that a thread works in. */
export interface WorktreeView {
  name: string;
  /** Codex's working directory. */
  path: string;
  /** The branch that it began from, if not from the folder as it was. */
  startsFrom?: string;
  /** The branch that keeps its work. */
  branch?: string;
  /** `away`: it is being made or brought back, or its thread is archived. `missing`: it was deleted by hand. */
  state: "ready" | "away" | "missing";
  task?: "making" | "applying" | "updating" | "undoing" | "moving" | "removing";
  /** Why it could not be made or brought back. */
  problem?: string;
  /** Messages wait for as long as it is set. */
  setup?: { step: "asking" | "running" | "failed"; command: string; output: string; problem?: string };
  /** What it was made without. */
  remarks: string[];
  /** The latest Apply or Update that wrote something. */
  transfer?: { id: string; kind: "apply" | "update"; at: number; fileCount: number; isUndone: boolean };
  /** Whether some Apply, and some Update, can still be undone. */
  canUndo: { apply: boolean; update: boolean };
}
