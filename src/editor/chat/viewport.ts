import { MAX_ROWS, ROWS_PER_STEP } from "../../messages/limits";
import type { Row } from "../../messages/rows";
import { foldId, outline, type RowSource } from "./outline";

/** The part of a transcript's outline that one panel shows: the newest rows, until the user scrolls up. */
export class Viewport {
  private first: Pick<Row, "id" | "turnId"> | undefined;
  private tailRows = ROWS_PER_STEP;
  /** The user has left the end of the transcript. */
  private reading = false;
  /** The turn in which the user last opened a row or selected text. */
  private lookedAt: string | undefined;
  /** Turns that were being read as they ended. They stay unfolded until the user follows a later one. */
  private readonly kept = new Set<string>();
  /** The folds that the user has opened or closed, by turn. */
  private readonly chosen = new Map<string, boolean>();

  read(source: RowSource): { rows: Row[]; start: number; hasLater: boolean } {
    this.keepWhatIsRead(source);
    const { all, start } = this.locate(source);
    const rows = all.slice(start, start + MAX_ROWS);
    return { rows, start, hasLater: start + rows.length < all.length };
  }

  /** Returns to the newest rows. A viewport that was full stays at `MAX_ROWS`, since rows may group into few lines. */
  followEnd(source: RowSource): void {
    const { all, start } = this.locate(source);
    if (all.length - start > MAX_ROWS) this.tailRows = MAX_ROWS;
    [this.first, this.reading] = [undefined, false];
    this.keepWhatIsRead(source);
  }

  /** Stops following new rows. */
  stay(source: RowSource): void {
    this.reading = true;
    this.move(source, 0);
    this.keepWhatIsRead(source);
  }

  /** False while the turn that it starts in is not among these rows, as in a thread that was closed and opened again. */
  startsIn(rows: readonly Row[]): boolean {
    return !this.first || rows.some(({ turnId }) => turnId === this.first?.turnId);
  }

  lookAt(source: RowSource, { turnId }: Row): void {
    this.lookedAt = turnId;
    this.keepWhatIsRead(source);
  }

  /** Moves by `distance` rows, and keeps its first row from then on. */
  move(source: RowSource, distance: number): void {
    const { all, start } = this.locate(source);
    this.first = all[Math.max(0, start + distance)];
  }

  setFold(source: RowSource, turnId: string, open: boolean): void {
    this.move(source, 0);
    this.chosen.set(turnId, open);
  }

  /** Goes to a row, and opens the fold that hides it. */
  reveal(source: RowSource, { id, turnId }: Row): void {
    const indexIn = (rows: Row[]) => rows.findIndex((row) => row.id === id);
    if (indexIn(this.locate(source).all) < 0) this.chosen.set(turnId, true);
    const { all } = this.locate(source);
    this.first = all[Math.max(0, indexIn(all) - ROWS_PER_STEP)];
  }

  private keepWhatIsRead(source: RowSource): void {
    const last = source.rows.at(-1);
    if (!last || last.kind === "turn") return;
    if (!this.reading) this.kept.clear();
    if (this.reading || last.turnId === this.lookedAt) this.kept.add(last.turnId);
  }

  private locate(source: RowSource): { all: Row[]; start: number } {
    const kept = [...this.kept].map((turnId) => [turnId, true] as const);
    const all = outline(source, new Map([...kept, ...this.chosen]));
    const ids = this.first ? [this.first.id, foldId(this.first.turnId)] : [];
    const held = ids.map((id) => all.findIndex((row) => row.id === id)).find((index) => index >= 0);
    return { all, start: held ?? Math.max(0, all.length - this.tailRows) };
  }
}
