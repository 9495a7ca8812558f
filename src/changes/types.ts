export interface FileSummary {
  /** Absolute. */
  path: string;
  /** That of a moved folder ends in a slash. */
  label: string;
  kind: "added" | "modified" | "deleted" | "renamed";
  /** The label that a renamed file had before. */
  renamedFrom?: string;
  /** Both are 0 where there are no lines to count. */
  added: number;
  removed: number;
  /** The latest patches and commands that changed it. */
  by: string[];
  /** For an unsure change: why it may be someone else's. */
  reason?: string;
}

/** What a turn or a whole thread has left changed, as plain JSON. */
export interface ChangeSummary {
  /** The first hundred changed files. `fileCount` counts them all. */
  files: FileSummary[];
  fileCount: number;
  /** While some changes stand, the files whose changes are all undone. `files` and `fileCount` leave them out. */
  undoneCount: number;
  added: number;
  removed: number;
  /** The same for changes that may be someone else's. Undo leaves them alone unless they are chosen. */
  unsure: FileSummary[];
  unsureCount: number;
  /** `applied` offers Undo, `undone` Redo and `partlyUndone` both. An `expired` checkpoint offers nothing. */
  state: "applied" | "undone" | "partlyUndone" | "expired";
  /** Sentences that say why Undo cannot take back everything. There can be some with no file listed. */
  gaps: string[];
}

/** A file that is `partlyReviewed` still has marks. One that is `partlyUndone` has none: the rest was kept. */
export type ReviewState = "unreviewed" | "partlyReviewed" | "kept" | "partlyUndone" | "undone";

/** What a thread has changed since the last commit, as plain JSON. */
export interface ReviewList extends Pick<ChangeSummary, "fileCount" | "unsure" | "unsureCount"> {
  files: (FileSummary & { state: ReviewState })[];
  reviewedCount: number;
  undoneCount: number;
  /** Some change that stands is in a repository. */
  canCommit: boolean;
}

/** Commit the file as it is now, or with only the lines as the thread wrote them, or not at all. */
export type MixedWay = "whole" | "asWritten" | "leaveOut";

/** A file in which a thread's changes cannot be parted from others'. */
export interface MixedFile {
  path: string;
  reason: string;
  ways: MixedWay[];
  chosen: MixedWay | undefined;
}

/** What a commit in one repository would be. Names are paths from its `top`. */
export interface CommitPreview {
  top: string;
  /** The trees before and after. */
  base: string;
  tree: string;
  /** What differs between them. */
  names: string[];
  /** The same as Git and the review list count them: a moved file is one, as "old → new". */
  files: string[];
  mixed: MixedFile[];
  ignored: string[];
}

/** What runs in a thread, as the thread itself knows it. Commands are named by item id. */
export interface ThreadWork {
  /** The thread's own running turn, or "" if it has none. */
  turnId(): string;
  /** A turn of the thread or of a sub-agent is running, or about to. */
  isWorking(): boolean;
  commands(): Promise<{ itemId: string; command: string }[]>;
  stop(itemIds: string[]): Promise<void>;
}

/** What the tools of the coming turn can do. */
export interface TurnSetup {
  roots: string[];
  /** Where its sandbox lets a command write. */
  reach: "nowhere" | "roots" | "anywhere";
  /** Whether a rule of the user's may let a command out of the sandbox unasked. */
  hasRules?: () => boolean;
  /** Why Codex will not wait for us before each tool call, if that is known. */
  hooksProblem?: string | undefined;
}

/** A file that an undo or a redo may take in or leave out. One with sure and unsure changes is two choices. */
export interface Choice {
  path: string;
  by: string[];
  /** Why its changes may be someone else's. */
  reason: string | undefined;
  comparison: Comparison | undefined;
}

export interface UndoOptions {
  /** Ask which files to take, even if no change is unsure. */
  ask?: boolean;
  /** The answer to `needsChoice`. */
  chosen?: Pick<Choice, "path" | "reason">[];
  stopCommands?: boolean;
  /** Go ahead with the files that have no conflict. */
  skipConflicts?: boolean;
  /** Where the same lines were edited, keep both versions between conflict markers. */
  withMarkers?: boolean;
  /** Where the same lines were only reformatted, take them back with their formatting. */
  withFormatting?: boolean;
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

/** `left` is the current file. `right` is what the remedy would write, or with none the version to restore. */
export type Conflict = FileProblem & Comparison & { remedy?: "withMarkers" | "withFormatting" | undefined };

/** Only `done` and `partial` have written anything. */
export type UndoOutcome =
  | { status: "done"; restored: string[] }
  | { status: "partial"; restored: string[]; failed: FileProblem[] }
  /** No file had to change. */
  | { status: "nothing" }
  | { status: "needsChoice"; choices: Choice[] }
  | { status: "commandRunning"; commands: string[] }
  | { status: "conflict"; conflicts: Conflict[]; cleanCount: number }
  | { status: "unavailable"; reason: string };

export interface ModelNote {
  text: string;
  /** Call it once Codex has echoed the message that carried the text, with the turn that took it up. */
  commit(turnId: string): Promise<void>;
}
