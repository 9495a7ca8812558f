import type { CheckResult } from "./checks";
import type { Chip } from "./chips";
import type { Field } from "./field";
import type { Trigger } from "./triggers";

export type Progress = "running" | "done" | "failed" | "declined" | "stopped";

export interface FileDiff {
  path: string;
  label: string;
  change: "add" | "delete" | "update";
  /** The new label of a file that moves. */
  movedTo?: string;
  added: number;
  removed: number;
  /** Unified hunks. */
  diff: string;
  /** The diff is too long for the panel, and only its start is here. */
  clipped: boolean;
  /** The diff was too large to read from Codex. `diff` then holds only a notice, and no lines are counted. */
  tooLarge?: boolean;
}

/** A finding that is `sent` has gone to Codex to be fixed. */
export type FindingState = "open" | "sent" | "dismissed";

export interface Finding {
  id: string;
  /** Plain text. */
  title: string;
  /** Markdown. */
  body: string;
  path: string;
  label: string;
  /** Lines, counted from 1. */
  first: number;
  last: number;
  /** Only the findings of a thread's latest review have one. */
  state?: FindingState;
}

export interface SyncReport {
  changes: { label: string; kind: string; change: string; reason?: string }[];
  warnings: string[];
}

export interface TurnStats {
  /** From Send until Codex had the request: checkpoint, context and storage. */
  preparingMs: number;
  /** From Send to the model's first output. */
  firstTokenMs?: number;
  tokensPerSecond?: number;
  inputTokens: number;
  cachedTokens: number;
  outputTokens: number;
}

export interface ChangedFile {
  path: string;
  label: string;
  kind: "added" | "modified" | "deleted" | "renamed";
  renamedFrom?: string;
  added: number;
  removed: number;
  /** The patches and commands that changed it. */
  by: string[];
  /** For an unsure change: why it may be someone else's. */
  reason?: string;
}

export interface ChangeSummary {
  files: ChangedFile[];
  /** The number of all changed files, including those that `files` leaves out. */
  fileCount: number;
  /** Of a turn that is partly undone, the files that are wholly so. They are not in `fileCount`. */
  undoneCount: number;
  added: number;
  removed: number;
  /** Changes that may be someone else's, which Undo leaves alone unless they are ticked. */
  unsure: ChangedFile[];
  unsureCount: number;
  state: "applied" | "undone" | "partlyUndone" | "expired";
  /** Sentences that say which changes Undo does not cover. */
  gaps: string[];
}

/** The errors that a turn has left in the files that it changed. */
export interface NewErrors {
  count: number;
  /** A file's name, or a number of files. */
  where: string;
  /** To the first of them. */
  link: string;
  /** The first few, as plain text. */
  preview: string;
  /** They have gone to Codex, whose turn on them is not over. */
  fixing: boolean;
}

export type Remedy = "signIn" | "compact" | "continueFresh" | "continue" | "openConfig" | "showLog" | "model";

export interface Problem {
  title: string;
  detail: string;
  remedies: Remedy[];
  /** When a usage limit lifts, in epoch milliseconds. */
  resetsAt?: number;
}

/** One entry of a turn's checklist. */
export interface Step {
  text: string;
  status: string;
}

export type RowBody =
  | {
      kind: "user";
      text: string;
      chips: Chip[];
      trigger?: Trigger;
      clientId?: string;
      synced?: SyncReport;
      editable?: boolean;
    }
  | {
      kind: "agent";
      text: string;
      status: Progress;
      /** Missing if the model's provider does not tell the two apart. */
      phase?: "commentary" | "answer";
      questions?: Field[];
    }
  | { kind: "reasoning"; text: string; status: Progress }
  | { kind: "plan"; text: string; status: Progress }
  | { kind: "steps"; text: string; steps: Step[] }
  | {
      kind: "command";
      command: string;
      cwd: string;
      /** The end of the output. */
      text: string;
      clipped: boolean;
      status: Progress;
      exitCode?: number;
      durationMs?: number;
      /** While it runs, and no longer waits for approval: since when, in epoch milliseconds. */
      startedAt?: number;
      /** Set when the command only looks at files. */
      looks?: { verb: "read" | "search" | "list"; target: string }[];
    }
  | { kind: "fileChange"; files: FileDiff[]; status: Progress }
  | {
      kind: "tool";
      icon: string;
      title: string;
      input: string;
      clipped: boolean;
      text: string;
      status: Progress;
      /** How many the tool returned. */
      images?: number;
    }
  | { kind: "review"; text: string; summary: string; findings: Finding[] }
  | {
      kind: "note";
      icon: string;
      text: string;
      link?: string;
      images?: number;
      /** It tells of a step of the work, and needs no attention. */
      routine?: boolean;
      /** Marks the start of work that Codex does outside the thread's own context. */
      starts?: "review" | "agent";
      /** From here on, the model may have only a summary of what came before. */
      compacts?: boolean;
      caveat?: string;
      /** The thread id of the sub-agent that the note is about. */
      agentId?: string;
    }
  | {
      /** The line that a finished turn's work folds into. */
      kind: "fold";
      open: boolean;
      durationMs?: number;
      /** Missing until the whole turn has been read. */
      counts?: { commands: number; files: number };
    }
  | {
      kind: "turn";
      status: Progress;
      durationMs?: number;
      hasAnswer?: boolean;
      problem?: Problem;
      stats?: TurnStats;
      changes?: ChangeSummary;
      errors?: NewErrors;
      check?: CheckResult;
    };

/** One entry of the transcript. A row is replaced, never changed. */
export type Row = RowBody & { id: string; turnId: string; inFold?: boolean };
export type RowOf<Kind extends Row["kind"]> = Extract<Row, { kind: Kind }>;

/** Codex sends a thought with no summary, and a message before its first word. */
export const isBlank = (row: Row): boolean =>
  (row.kind === "reasoning" || (row.kind === "agent" && !row.questions)) && !row.text;
