/** Text that the host puts before what is in a composer. */
export interface Insertion {
  text: string;
  /** What parts it from the text behind it, if there is any. */
  gap: string;
}

/**
 * A composer's text, which the panel and the host change at the same time. Neither sends the other a
 * whole text for an insertion, which would overwrite what is still on its way: each adds it to its own.
 */
export interface DraftView {
  /** The text as of the last time that something other than this panel replaced it. */
  text: string;
  /** Changes with each such replacement. */
  revision: number;
  /** How many insertions that text includes. */
  seen: number;
  /** Those that came after, oldest first. */
  insertions: Insertion[];
}

export const withInsertions = (text: string, insertions: Insertion[]): string =>
  insertions.reduce((rest, insertion) => insertion.text + (rest && insertion.gap + rest), text);
