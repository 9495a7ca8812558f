/** Text that the extension host inserts at the start of a composer. */
export interface Insertion {
  text: string;
  /** The separator between this text and the composer's, used only if the composer is not empty. */
  gap: string;
}

/**
 * A composer's text, which the panel and the host can change at the same time. Insertions are sent separately
 * and applied on both sides, because sending the whole text would overwrite typing that is still in transit.
 */
export interface DraftView {
  /** The text as of the last time that something other than this panel replaced it. */
  text: string;
  /** Changes each time `text` is replaced. */
  revision: number;
  /** How many insertions `text` already includes. */
  seen: number;
  /** The insertions made after `text`, oldest first. */
  insertions: Insertion[];
}

export const withInsertions = (text: string, insertions: Insertion[]): string =>
  insertions.reduce((rest, insertion) => insertion.text + (rest && insertion.gap + rest), text);
