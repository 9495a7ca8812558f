import path from "node:path";

interface Move {
  from: string;
  to: string;
  seq: number;
  /** A move, its undo, its redo and so on share this id. */
  series: string;
}

export interface Following {
  /** Follow only the moves of folders above the path, as for a file that is no longer there. */
  foldersOnly?: boolean;
  /** Go by the moves as they were first made, as if none had been undone. */
  asMade?: boolean;
  /** Leave out this series. */
  except?: string;
}

/** Every rename in a history, by which an old path is followed to where its file is now. */
export class Moves {
  private readonly bySource = new Map<string, Move[]>();
  private readonly bySeries = new Map<string, Move[]>();

  /** Add them in the order of their `seq`. */
  add(move: Move): void {
    this.bySource.set(move.from, [...(this.bySource.get(move.from) ?? []), move]);
    this.bySeries.set(move.series, [...(this.bySeries.get(move.series) ?? []), move]);
  }

  copy(): Moves {
    const copy = new Moves();
    for (const move of [...this.bySeries.values()].flat().sort((a, b) => a.seq - b.seq)) copy.add(move);
    return copy;
  }

  /** Where the file is now that was at this path at `seq`. */
  follow(file: string, seq: number, how: Following = {}): string {
    for (let since = seq; this.bySource.size > 0;) {
      let next: Move | undefined;
      for (let end = file.length; end > 0; end = file.lastIndexOf(path.sep, end - 1)) {
        if (how.foldersOnly && end === file.length) continue;
        const move = this.bySource
          .get(file.slice(0, end))
          ?.find((each) => each.seq > since && this.counts(each, seq, how));
        if (move && move.seq < (next?.seq ?? Infinity)) next = move;
      }
      if (!next) break;
      [file, since] = [next.to + file.slice(next.from.length), next.seq];
    }
    return file;
  }

  /** A move and its undo cancel out, so of those that came after `seq` only the last counts, and only if they are odd. */
  private counts(move: Move, seq: number, { asMade, except }: Following): boolean {
    const series = this.bySeries.get(move.series) ?? [];
    if (move.series === except) return false;
    if (asMade) return move === series[0];
    return move === series.at(-1) && series.filter((each) => each.seq > seq).length % 2 === 1;
  }
}
