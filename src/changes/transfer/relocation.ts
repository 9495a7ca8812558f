import type { UUID } from "node:crypto";
import { afterMoves, type Move } from "../../base/moves";
import { ancestry, isInside } from "../../base/paths";
import { changeId, type Entry, type FileStep } from "../history/entries";
import { type Change, type History, isCommitted, isUndone } from "../history/history";
import { changesIn } from "../history/listing";
import type { Restorer } from "../restore/restorer";
import { redoTargets, undoTargets } from "../restore/targets";
import type { Marks } from "../reviewMarks";
import type { Storage } from "../storage";
import type { UndoOutcome } from "../types";

/** What a thread's move to another checkout does to the files that it leaves, and to the log. */
export class Relocation {
  constructor(
    private readonly storage: Storage,
    private readonly restorer: Restorer,
    private readonly marks: Marks,
  ) {}

  /** Takes a thread's uncommitted changes out of a directory. It is an ordinary undo, known by the move's id. */
  takeOut(thread: string, top: string, id: UUID): Promise<UndoOutcome> {
    return this.restorer.attempt(async () => {
      const changes = changesIn(this.history.turnsOf(thread)).filter(
        (change) => isInside(top, change.path) && !change.unsure && !isUndone(change) && !isCommitted(change),
      );
      await this.restorer.followRenames(changes);
      return this.restorer.restore("undo", undoTargets(changes, { batch: id }), {});
    });
  }

  /** What `takeOut` has done on disk, in its order. */
  takenOut(id: string): FileStep[] {
    return this.undoneBy(id)
      .flatMap(({ undos }) => undos.slice(-1))
      .sort((a, b) => a.seq - b.seq);
  }

  /** Reverses what a move has written in the folder, whichever way it went. Later edits stay. */
  async rollBack(id: string): Promise<UndoOutcome> {
    const { restorer } = this;
    const arrived = () => this.history.turns.get(id)?.changes.filter((change) => !isUndone(change)) ?? [];
    await restorer.exclusive(() => restorer.catchUp());
    if (arrived().length + this.undoneBy(id).length === 0) return { status: "nothing" };
    return restorer.attempt(() =>
      arrived().length > 0
        ? restorer.restore("undo", undoTargets(arrived()), { skipConflicts: true })
        : restorer.restore("redo", redoTargets(this.undoneBy(id)), { skipConflicts: true }),
    );
  }

  /** Has the log say that the thread's turns ran where it has moved to. After a crash it can be run again. */
  async rewrite(thread: string, id: string, move: Move): Promise<void> {
    const { log } = this.storage;
    const isDue = () => this.history.turnsOf(thread).some(({ roots }) => isInside(move.from, roots[0] ?? ""));
    await this.restorer.exclusive(async () => {
      await log.refresh();
      if (isDue()) await log.compact((entries, history) => relocated(entries, history, thread, id, move));
    });
    if (isDue()) throw new Error("the record of the thread's changes could not be stored");
    await this.marks.settled();
  }

  private undoneBy(id: string): Change[] {
    return [...this.history.changes.values()].filter(({ undos }) => undos.at(-1)?.batch === id);
  }

  private get history(): History {
    return this.storage.log.history;
  }
}

function relocated(entries: Entry[], history: History, thread: string, id: string, move: Move): Entry[] {
  const turns = new Set(history.turnsOf(thread).map((turn) => turn.id));
  const isOwn = (change: string) => turns.has(history.changes.get(change)?.turn.id ?? "");
  const moved = <T>(json: T) => afterMoves(json, [move]);
  const own = changesIn(history.turnsOf(thread));
  const written = new Set(moved(own.map(({ path }) => path)));
  const renamed = new Set(moved(own.flatMap(({ from, path }) => (from ? [from, path] : []))));
  const isAccountedFor = ({ path }: FileStep) =>
    written.has(path) || ancestry(path).some((each) => renamed.has(each));
  return entries.flatMap((entry): Entry | Entry[] => {
    switch (entry.kind) {
      case "turn":
        return turns.has(entry.id) ? moved(entry) : entry;
      case "write":
        // The move brought these files, and the thread's own turns now account for them.
        // Without a trace of the write, an earlier undo of the same lines would seem to have been taken back by hand.
        if (entry.turn === id && entry.changes.every(isAccountedFor)) {
          return { ...entry, changes: [], also: entry.changes.map(({ path }) => path) };
        }
        return isOwn(changeId(entry, 0)) ? moved(entry) : entry;
      case "undo":
      case "redo":
        if (entry.batch === id) return [];
        return isOwn(entry.change) ? moved(entry) : entry;
      case "moved":
        return isInside(move.from, entry.from) ? [entry, moved(entry)] : entry;
      default:
        return entry;
    }
  });
}
