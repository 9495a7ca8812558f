import { MAX_ROWS, ROWS_PER_STEP } from "../../messages/limits";
import type { Row } from "../../messages/rows";
import { foldId, outline, type RowSource } from "./outline";

/** The part of a transcript's outline that one panel shows: the newest rows, until the user scrolls up. */
export class Viewport {
  private first: Pick<Row, "id" | "turnId"> | undefined;
  private tailRows = ROWS_PER_STEP;
  /** The user has left the end of the transcript. */
  private reading = false;
  /** Whether each turn's fold is open, where that is not as it would be by itself. */
  private readonly opened = new Map<string, boolean>();

  read(source: RowSource): { rows: Row[]; start: number; hasLater: boolean } {
    const running = this.runningTurn(source);
    // The rows must not fold away from under the reader when their turn ends.
    if (running && this.reading) this.opened.set(running, true);
    const { all, start } = this.locate(source);
    const rows = all.slice(start, start + MAX_ROWS);
    return { rows, start, hasLater: start + rows.length < all.length };
  }

  /** Returns to the newest rows. A viewport that was full stays at `MAX_ROWS`, since rows may group into few lines. */
  followEnd(source: RowSource): void {
    const { all, start } = this.locate(source);
    if (all.length - start > MAX_ROWS) this.tailRows = MAX_ROWS;
    [this.first, this.reading] = [undefined, false];
    this.opened.delete(this.runningTurn(source) ?? "");
  }

  /** Stops following new rows. */
  stay(source: RowSource): void {
    this.reading = true;
    this.move(source, 0);
    this.read(source);
  }

  /** Moves by `distance` rows, and keeps its first row from then on. */
  move(source: RowSource, distance: number): void {
    const { all, start } = this.locate(source);
    this.first = all[Math.max(0, start + distance)];
  }

  setFold(source: RowSource, turnId: string, open: boolean): void {
    this.move(source, 0);
    this.opened.set(turnId, open);
  }

  /** Goes to a row, and opens the fold that hides it. */
  reveal(source: RowSource, { id, turnId }: Row): void {
    const indexIn = (rows: Row[]) => rows.findIndex((row) => row.id === id);
    if (indexIn(this.locate(source).all) < 0) this.opened.set(turnId, true);
    const { all } = this.locate(source);
    this.first = all[Math.max(0, indexIn(all) - ROWS_PER_STEP)];
  }

  private runningTurn(source: RowSource): string | undefined {
    const last = source.rows.at(-1);
    return last?.kind === "turn" ? undefined : last?.turnId;
  }

  private locate(source: RowSource): { all: Row[]; start: number } {
    const all = outline(source, this.opened);
    const ids = this.first ? [this.first.id, foldId(this.first.turnId)] : [];
    const held = ids.map((id) => all.findIndex((row) => row.id === id)).find((index) => index >= 0);
    return { all, start: held ?? Math.max(0, all.length - this.tailRows) };
  }
}
