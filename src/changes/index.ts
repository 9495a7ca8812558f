export { patchedFiles } from "./attribution/patches";
export { isAlive, Presence } from "./attribution/presence";
export type { Buffers, EditorListener } from "./buffers";
export { type Anchor, anchor, anchorAt, locateAnchor } from "./diff/anchor";
export { type Hunk, locateHunks, type MarkedText, withOldLines } from "./diff/hunks";
export { diffLines, splitLines } from "./diff/lines";
export { closestText, markBoth, mergeText, type Range } from "./diff/merge";
export { FolderChanges } from "./folder";
export type { FileStep } from "./history/entries";
export type { Scope } from "./history/history";
export type { Mark } from "./history/marks";
export type { Overlap } from "./overview";
export { revertStep } from "./history/revert";
export type { Marks } from "./reviewMarks";
export {
  isTooLargeToCopy,
  MAX_FILE_BYTES,
  MAX_IGNORED_BYTES,
  MAX_TRACKED_BYTES,
  readVersion,
  statsAt,
  writeVersion,
} from "./snapshots/disk";
export { digest, Objects } from "./snapshots/objects";
export {
  contentOf,
  folderMode,
  inverse,
  isExecutable,
  isFile,
  isFolder,
  makeVersion,
  type Step,
  step,
  type Version,
  version,
} from "./snapshots/version";
export { yieldIfDue } from "./snapshots/yieldIfDue";
export type { ThreadChanges } from "./thread";
export type { TransferOptions } from "./transfer/transfers";
export type { TurnNews, TurnNote } from "./turnNews";
export type * from "./types";
