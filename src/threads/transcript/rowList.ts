import type { Row } from "../../messages/rows";
import { footerId } from "./footer";

/** An ordered list of rows, with constant-time lookup by id. */
export class RowList {
  private list: Row[] = [];
  private positions = new Map<string, number>();

  get rows(): readonly Row[] {
    return this.list;
  }

  indexOf(id: string): number | undefined {
    return this.positions.get(id);
  }

  get(id: string): Row | undefined {
    return this.list[this.positions.get(id) ?? -1];
  }

  /** Replaces a row, or adds it at the end of its turn. */
  protected place(row: Row): void {
    const known = this.positions.get(row.id);
    if (known !== undefined) {
      this.list[known] = row;
      return;
    }
    const at = this.positions.get(footerId(row.turnId)) ?? this.endOfTurn(row);
    this.list.splice(at, 0, row);
    this.list.slice(at).forEach(({ id }, offset) => this.positions.set(id, at + offset));
  }

  /** Moves these turns to the front, and replaces each one's rows with what `rowsOf` returns for them. */
  protected arrange(turnIds: string[], rowsOf: (turnId: string, present: Row[]) => Row[]): void {
    const turns = new Map<string, Row[]>(turnIds.map((id) => [id, []]));
    const later: Row[] = [];
    for (const row of this.list) (turns.get(row.turnId) ?? later).push(row);
    this.list = [...[...turns].flatMap(([id, present]) => rowsOf(id, present)), ...later];
    this.positions = new Map(this.list.map(({ id }, index) => [id, index]));
  }

  private endOfTurn({ kind, turnId }: Row): number {
    const last = kind === "turn" ? this.list.findLastIndex((row) => row.turnId === turnId) : -1;
    return last < 0 ? this.list.length : last + 1;
  }
}
