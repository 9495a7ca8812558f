import { contentOf } from "../snapshots/version";
import { changeId, type Entry, isListed } from "./entries";
import type { History, Turn } from "./history";

const DAY_MS = 24 * 60 * 60 * 1000;
const MAX_SUPERSEDED = 10_000;
/** Once a limit is passed, this share of it is kept, so that the log is not rewritten after every turn. */
const KEPT_SHARE = 0.8;

export interface HistoryLimits {
  turns: number;
  changes: number;
  /** Days on which a turn ran. A folder that lay unused, or a clock that jumps, therefore loses nothing. */
  days: number;
}

/** What a compaction drops. Expired turns stay as stubs that say so. */
export interface Losses {
  expired?: Turn[];
  forgotten?: Turn[];
  thread?: string;
}

/** Undefined while the log needs no compaction. */
export function lossesDue(history: History, limits: HistoryLimits): Losses | undefined {
  const newestFirst = [...history.turns.values()].reverse();
  const maxChanges = history.changes.size > limits.changes ? limits.changes * KEPT_SHARE : Infinity;
  const days = new Set<number>();
  let changes = 0;
  const expired = newestFirst.filter((turn) => {
    const isLatest = changes === 0;
    days.add(Math.floor(turn.at / DAY_MS));
    changes += turn.changes.length;
    return turn.changes.length > 0 && (days.size > limits.days || (changes > maxChanges && !isLatest));
  });
  const forgotten = newestFirst.length > limits.turns ? newestFirst.slice(limits.turns * KEPT_SHARE) : [];
  const isDue = expired.length + forgotten.length > 0 || history.superseded > MAX_SUPERSEDED;
  return isDue ? { expired, forgotten } : undefined;
}

/** The entries that are left of a log after some losses, without those that later ones have superseded. */
export function compacted(
  entries: Entry[],
  history: History,
  { expired = [], forgotten = [], thread }: Losses,
): Entry[] {
  const orphans = thread ? history.turnsOf(thread).filter(({ threads }) => threads.length === 1) : [];
  const gone = new Set([...forgotten, ...orphans].map(({ id }) => id));
  const stubs = new Map(
    expired.map(({ id, changes }) => [id, new Set(changes.filter(isListed).map(({ path }) => path)).size]),
  );
  const isKept = (turn: string | undefined) =>
    !!turn && history.turns.has(turn) && !gone.has(turn) && !stubs.has(turn);
  const hasChange = (id: string) => isKept(history.changes.get(id)?.turn.id);
  const lastOfWindow = new Map(
    entries.flatMap((entry) => (entry.kind === "window" ? [[entry.id, entry]] : [])),
  );
  let followed = false;
  /** Changes that are kept may still have to be followed through the moves of those that are not. */
  const asOthers = (moves: { from?: string | undefined; path: string }[]): Entry[] =>
    moves.flatMap(({ from, path }) => (from && followed ? { kind: "moved", from, path } : []));

  return entries.flatMap((entry): Entry | Entry[] => {
    switch (entry.kind) {
      case "turn": {
        // A fork's entry comes after the turn's changes, so it moves up to where the turn began.
        const threads = history.turns.get(entry.id)?.threads ?? [];
        if (gone.has(entry.id) || entry.thread !== threads[0]) return [];
        const stub = stubs.get(entry.id) ?? entry.expired;
        return threads
          .filter((each) => each !== thread)
          .map((each) => ({ ...entry, thread: each, expired: stub }));
      }
      case "gap":
        return isKept(entry.turn) ? entry : [];
      case "write":
        if (entry.also) return isKept(entry.turn) ? entry : [];
        if (!hasChange(changeId(entry, 0))) return asOthers(entry.changes);
        followed = true;
        return entry;
      case "undo":
      case "redo":
        return hasChange(entry.change) ? entry : asOthers([entry]);
      case "moved":
        return asOthers([entry]);
      case "keep": {
        const changes = entry.changes.filter(({ id }) => hasChange(id));
        return changes.length > 0 ? { ...entry, changes } : [];
      }
      case "told":
        return !gone.has(entry.turn) && Object.keys(entry.states).some(hasChange) ? entry : [];
      case "rewound":
        return entry.thread !== thread && entry.turns.some((id) => !gone.has(id)) ? entry : [];
      case "intent":
        return history.intents.has(entry.id) ? entry : [];
      case "settled":
        return [];
      case "window": {
        const hasLatestTree = Object.entries(entry.trees).some(
          ([root, id]) => history.trees.get(root) === id,
        );
        return lastOfWindow.get(entry.id) === entry && (entry.busy || entry.open.length > 0 || hasLatestTree)
          ? entry
          : [];
      }
    }
  });
}

/** Adds every object that a turn's Undo, Redo and marks need to a set. */
export function collectCopies({ changes }: Turn, hashes: Set<string>): void {
  for (const { before, after, reviewed, undos } of changes) {
    for (const version of [
      before,
      after,
      reviewed,
      ...undos.flatMap((undo) => [undo.before, undo.after, undo.left]),
    ]) {
      hashes.add(contentOf(version) ?? "");
    }
  }
}
