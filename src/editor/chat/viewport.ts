import { MAX_ROWS, ROWS_PER_STEP } from "../../messages/limits";
import type { Row } from "../../messages/rows";

interface Rows {
  readonly rows: readonly Row[];
  indexOf(id: string): number | undefined;
}

/** The part of a transcript that one panel shows: the newest rows, until the user scrolls up. */
export class Viewport {
  private firstId: string | undefined;
  private tailRows = ROWS_PER_STEP;

  read(transcript: Rows): { rows: Row[]; start: number; hasLater: boolean } {
    const start = this.start(transcript);
    const rows = transcript.rows.slice(start, start + MAX_ROWS);
    return { rows, start, hasLater: start + rows.length < transcript.rows.length };
  }

  /**
   * Returns to the newest rows. A viewport that was full stays at `MAX_ROWS`, since rows may fold to few
   * lines.
   */
  followEnd(transcript: Rows): void {
    const overran = transcript.rows.length - this.start(transcript) > MAX_ROWS;
    if (overran) this.tailRows = MAX_ROWS;
    this.firstId = undefined;
  }

  /** Moves by `distance` rows. A distance of 0 pins the viewport, so that it stops following new rows. */
  move(transcript: Rows, distance: number): void {
    this.startAt(transcript, this.start(transcript) + distance);
  }

  reveal(transcript: Rows, id: string): void {
    const index = transcript.indexOf(id);
    if (index !== undefined) this.startAt(transcript, index - ROWS_PER_STEP);
  }

  private startAt(transcript: Rows, index: number): void {
    this.firstId = transcript.rows[Math.max(0, index)]?.id;
  }

  private start(transcript: Rows): number {
    const held = this.firstId === undefined ? undefined : transcript.indexOf(this.firstId);
    return held ?? Math.max(0, transcript.rows.length - this.tailRows);
  }
}
