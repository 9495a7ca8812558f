export type { Buffers, EditorListener } from "./buffers";

export { isTooLargeToCopy } from "./disk";
export { FolderChanges } from "./folder";
export { locateHunks, type Hunk, type MarkedText } from "./hunks";
export { diffLines, splitLines } from "./lines";
export type { Mark, Marks } from "./marks";
export { markBoth, mergeText, sameLines } from "./merge";
export type { ThreadChanges } from "./thread";
export { contentOf } from "./version";
export type * from "./types";
