export type { Buffers, EditorListener } from "./buffers";

export { isTooLargeToCopy, MAX_FILE_BYTES } from "./disk";
export { FolderChanges } from "./folder";
export { locateHunks, type Hunk, type MarkedText } from "./hunks";
export { diffLines, splitLines } from "./lines";
export type { Mark, Marks } from "./marks";
export { closestText, markBoth, mergeText } from "./merge";
export type { ThreadChanges } from "./thread";
export { contentOf } from "./version";
export type * from "./types";
