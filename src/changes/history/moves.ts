import path from "node:path";
import { ancestry } from "../../base/paths";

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
  /** Go by the moves of these series as they were first made, as if none had been undone. */
  asMade?: ReadonlySet<string> | undefined;
}

/** Every rename in a history, by which an old path is followed to where its file is now. */
export class Moves {
  private readonly bySource = new Map<string, Move[]>();
  private readonly bySeries = new Map<string, Move[]>();
  private readonly byDestination = new Map<string, Move[]>();
  private readonly latest = new Map<string, number>();

  /** Add them in the order of their `seq`. */
  add(move: Move): void {
    this.latest.set(move.from, move.seq).set(move.to, move.seq);
    this.bySource.set(move.from, [...(this.bySource.get(move.from) ?? []), move]);
    this.byDestination.set(move.to, [...(this.byDestination.get(move.to) ?? []), move]);
    this.bySeries.set(move.series, [...(this.bySeries.get(move.series) ?? []), move]);
  }

  copy(): Moves {
    const copy = new Moves();
    for (const move of [...this.bySeries.values()].flat().sort((a, b) => a.seq - b.seq)) copy.add(move);
    return copy;
  }

  /** Where the file is now that was at this path at `seq`. */
  follow(file: string, seq: number, how: Following = {}): string {
    return this.trace(file, seq, how).path;
  }

  /** The same, with the `seq` from which the file has had its name there. */
  trace(file: string, seq: number, how: Following = {}): { path: string; namedAt: number } {
    let namedAt = seq;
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
      if (next.from === file) namedAt = next.seq;
      [file, since] = [next.to + file.slice(next.from.length), next.seq];
    }
    return { path: file, namedAt };
  }

  /** Whether another file has been moved over the one that was at this path at `seq`. */
  isReplaced(file: string, seq: number): boolean {
    const { path: now, namedAt } = this.trace(file, seq);
    return !!this.byDestination.get(now)?.some((move) => move.seq > namedAt && this.counts(move, seq, {}));
  }

  /** The `seq` of the latest move to or from a path or a folder above it. */
  latestAt(file: string): number {
    return Math.max(...ancestry(file).map((each) => this.latest.get(each) ?? 0));
  }

  /** A move and its undo cancel out, so of those that came after `seq` only the last counts, and only if they are odd. */
  private counts(move: Move, seq: number, { asMade }: Following): boolean {
    const series = this.bySeries.get(move.series) ?? [];
    if (asMade?.has(move.series)) return move === series[0];
    return move === series.at(-1) && series.filter((each) => each.seq > seq).length % 2 === 1;
  }
}
