export interface ChangedFile {
  /** Absolute. */
  path: string;
  label: string;
  kind: "added" | "modified" | "deleted" | "renamed";
  /** The label that a renamed file had before. */
  renamedFrom?: string;
  /** Both are 0 where there are no lines to count. */
  added: number;
  removed: number;
  binary: boolean;
}

/** What a turn or a whole thread changed, as plain JSON. */
export interface ChangeSummary {
  /** The first hundred changed files. `fileCount` counts them all. */
  files: ChangedFile[];
  fileCount: number;
  added: number;
  removed: number;
  /** `applied` offers Undo, `undone` Redo and `partlyUndone` both. An `expired` checkpoint offers nothing. */
  state: "applied" | "undone" | "partlyUndone" | "expired";
  /** Sentences that say why Undo cannot take back everything. There can be some with no file listed. */
  gaps: string[];
}

/** The commands of a thread that Codex still runs, by item id. */
export interface ThreadCommands {
  running(): Promise<string[]>;
  stop(itemIds: string[]): Promise<void>;
}

/** One turn, a turn and all after it, or all of them. */
export type Scope = { turn: string } | { from: string } | "thread";

export interface UndoOptions {
  /** The user has seen the doubts about who made the changes. */
  confirmed?: boolean;
  stopCommands?: boolean;
  /** Go ahead with the files that have no conflict. */
  skipConflicts?: boolean;
  /** Where the same lines were edited, keep both versions between conflict markers. */
  withMarkers?: boolean;
}

export interface FileProblem {
  path: string;
  reason: string;
}

/** Two contents of a file, by the hashes that `FolderChanges.read` takes. Undefined means absent. */
export interface Comparison {
  path: string;
  /** For a renamed file, its old path. */
  leftPath?: string | undefined;
  left: string | undefined;
  right: string | undefined;
}

/**
 * `left` is the current file. `right` has conflict markers if `markable`, or else is the version to restore.
 */
export type Conflict = FileProblem & Comparison & { markable: boolean };

/** Only `done` and `partial` have written anything. */
export type UndoOutcome =
  | { status: "done"; restored: string[] }
  | { status: "partial"; restored: string[]; failed: FileProblem[] }
  | { status: "needsConfirmation"; doubts: string[]; preview: Comparison[] }
  | { status: "commandRunning"; commands: string[] }
  | { status: "conflict"; conflicts: Conflict[]; cleanCount: number }
  | { status: "unavailable"; reason: string };

export interface ModelNote {
  text: string;
  /** Call it once Codex has echoed the message that carried the text. */
  commit(): Promise<void>;
}
