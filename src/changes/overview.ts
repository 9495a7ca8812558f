import { type Entry, isListed } from "./history/entries";
import { byFile } from "./history/files";
import { type Change, isCommitted, isUndone, leftOf } from "./history/history";
import { changesIn } from "./history/listing";
import type { Log } from "./history/log";
import { isClaimed } from "./history/summaries";

/** A thread has just changed files in which changes of other threads stand. */
export interface Overlap {
  thread: string;
  others: { change: Pick<Change, "path" | "kept">; turn: string; threads: string[] }[];
}

const stands = (change: Change) =>
  isListed(change) && isClaimed(change) && !isUndone(change) && !isCommitted(change);

/** What the log says of a folder's threads, open or not. It reads no file, and writes nothing. */
export class Overview {
  private readonly counts = new Map<string, number>();

  constructor(private readonly log: Log) {
    log.onChange(() => this.counts.clear());
  }

  onChange(listener: () => void) {
    return this.log.onChange(listener);
  }

  /** Only for what this window records, so that two windows do not both report it. */
  onOverlap(listener: (overlap: Overlap) => void) {
    return this.log.onChange((news) => {
      // An Apply logs each of its files apart, and a search of the log for each would block the host.
      for (const [turn, paths] of pathsByTurn(news && !news.fromElsewhere ? news.entries : [])) {
        const overlap = this.overlapOf(turn, paths);
        if (overlap?.others.length) listener(overlap);
      }
    });
  }

  /** How many files a thread has left changed since they were last committed, in the turns that began after `since`. */
  changedBy(thread: string, since = -Infinity): number {
    const key = `${thread} ${since}`;
    const count = this.counts.get(key) ?? this.count(thread, since);
    this.counts.set(key, count);
    return count;
  }

  /** The changes of a turn that have been neither undone nor committed. */
  standingIn(turn: string): Pick<Change, "path" | "head">[] {
    return this.log.history.turns.get(turn)?.changes.filter(stands) ?? [];
  }

  /** The latest of a thread's turns that the log has, and that is still in its conversation. */
  latestTurn(thread: string): string | undefined {
    const { history } = this.log;
    return history.turnsOf(thread).findLast(({ id }) => !history.rewoundIn(thread).has(id))?.id;
  }

  private count(thread: string, since: number): number {
    const { history } = this.log;
    const standing = changesIn(history.turnsOf(thread)).filter(
      (change) => change.turn.at > since && stands(change),
    );
    const differing = byFile(history.moves, standing).filter(({ movedFrom, changes }) => {
      const last = changes.at(-1);
      return !!movedFrom || changes[0]?.before !== (last && leftOf(last));
    });
    return new Set(differing.map(({ path }) => path)).size;
  }

  private overlapOf(id: string, paths: Set<string>): Overlap | undefined {
    const { turns, changes } = this.log.history;
    const [thread] = turns.get(id)?.threads ?? [];
    if (!thread) return undefined;
    const others: Overlap["others"] = [];
    for (const change of changes.values()) {
      const { path, turn } = change;
      // A fork has its origin's turns, and does not collide with them.
      if (!paths.has(path) || turn.threads.includes(thread) || !stands(change)) continue;
      others.push({ change, turn: turn.id, threads: turn.threads });
    }
    return { thread, others };
  }
}

/** The files that each turn has certainly written, by these entries. */
function pathsByTurn(entries: Entry[]): Map<string, Set<string>> {
  const byTurn = new Map<string, Set<string>>();
  for (const entry of entries) {
    if (entry.kind !== "write" || entry.unsure) continue;
    const paths = byTurn.get(entry.turn) ?? new Set();
    for (const { path, from } of entry.changes.filter(isListed)) paths.add(path).add(from ?? path);
    byTurn.set(entry.turn, paths);
  }
  return byTurn;
}
