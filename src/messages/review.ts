import type { ChangedFile } from "./rows";

export type ReviewState = "unreviewed" | "partlyReviewed" | "kept" | "partlyUndone" | "undone";

/** What a thread has changed since the last commit. The counts include the files that the lists leave out. */
export interface ReviewList {
  files: (ChangedFile & { state: ReviewState })[];
  fileCount: number;
  reviewedCount: number;
  undoneCount: number;
  unsure: ChangedFile[];
  unsureCount: number;
  canCommit: boolean;
}

export const mixedWays = ["whole", "asWritten", "leaveOut"] as const;
export type MixedWay = (typeof mixedWays)[number];

/** A commit that the user has asked for and not yet made. */
export interface CommitView {
  step: "preparing" | "ready" | "committing";
  /** The model is writing a message. */
  drafting: boolean;
  message: string;
  /** Changes each time that something other than the user's typing replaces the message. */
  revision: number;
  /** The branch, after the repository's name if the thread has changed several. */
  destination: string;
  /** The first of the files that it changes. */
  names: string[];
  fileCount: number;
  /** Files in which the thread's changes cannot be parted from others'. Each needs a choice. */
  mixed: { path: string; label: string; reason: string; ways: MixedWay[]; chosen?: MixedWay }[];
  /** What stays out of it. */
  notes: string[];
  problem?: { title: string; output?: string };
}
