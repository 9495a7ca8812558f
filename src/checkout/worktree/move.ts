import { randomUUID } from "node:crypto";
import type { Move } from "../../base/moves";
import { displayPath } from "../../base/paths";
import { quote } from "../../base/quote";
import { type FolderChanges, isFolder, type TransferOptions, type UndoOutcome } from "../../changes";
import { Exchange } from "./exchange";
import type { Lifecycle } from "./lifecycle";
import { placeOf, type Records } from "./records";
import type { Site } from "./site";

interface Needs {
  site: Site;
  records: Records;
  lifecycle: Lifecycle;
  changes: FolderChanges;
  /** Has the paths in what is stored for a thread follow it. It may be called again after a crash. */
  threadMoved: (key: string, move: Move) => Promise<void>;
}

/** Only `done` and `nothing` mean that the thread has moved. After any other, all is as it was. */
export const hasMoved = ({ status }: UndoOutcome): boolean => status === "done" || status === "nothing";

/**
 * Moves a closed thread between the folder and a worktree, with its changes. The one write that changes the thread's
 * place decides: until then a crash takes the move back, and afterwards it is finished.
 */
export class Mover {
  constructor(private readonly needs: Needs) {}

  /** The worktree is still only planned. */
  in(thread: string): Promise<UndoOutcome> {
    const { site, records, lifecycle, changes } = this.needs;
    return this.move(thread, true, async (id) => {
      await changes.transfers.refresh();
      const written = changes.standingIn(site.repository, thread).filter(({ after }) => !isFolder(after));
      await lifecycle.make(
        records.get(site.name),
        written.map(({ path }) => displayPath(site.repository, path)),
      );
      return changes.relocation.takeOut(thread, site.repository, id);
    });
  }

  out(thread: string, options: Omit<TransferOptions, "skipConflicts">): Promise<UndoOutcome> {
    const { site, records, changes } = this.needs;
    return this.move(thread, false, async (id) => {
      if (records.get(site.name).state === "planned") return { status: "nothing" };
      return (await Exchange.open(site, changes)).apply(options, { id, whole: true });
    });
  }

  /** Finishes the move that is under way, or takes it back. */
  async settle(): Promise<void> {
    const { site, records, lifecycle, changes, threadMoved } = this.needs;
    const { move: underWay, state } = records.get(site.name);
    if (!underWay) return;
    const { id, thread, into } = underWay;
    if (records.threadsIn(site.name).includes(thread) === into) {
      const exchange = state === "planned" ? undefined : await Exchange.open(site, changes);
      await (into ? exchange?.tookOut(id, changes.relocation.takenOut(id)) : exchange?.close(id));
      await changes.relocation.rewrite(thread, id, this.pathsFor(into));
      await threadMoved(thread, this.pathsFor(into));
    } else {
      const outcome = await changes.relocation.rollBack(id);
      if (outcome.status === "unavailable") throw new Error(outcome.reason);
      if (outcome.status === "partial") {
        const names = outcome.failed.map(({ path }) => displayPath(site.folder, path)).join(", ");
        const remedy = into ? "Redo in the thread brings its changes back" : "Its changes there are marked";
        site.data.report(`A thread's move was cut off, and could not be taken back in ${names}. ${remedy}.`);
      }
      if (into) await lifecycle.discard(records.get(site.name));
    }
    await records.set(site.name, { move: undefined });
  }

  private async move(
    thread: string,
    into: boolean,
    carry: (id: ReturnType<typeof randomUUID>) => Promise<UndoOutcome>,
  ): Promise<UndoOutcome> {
    const { site, records } = this.needs;
    const id = randomUUID();
    await records.set(site.name, { move: { id, thread, into } });
    try {
      const outcome = await carry(id);
      if (hasMoved(outcome)) await this.changePlace(thread, into);
      return outcome;
    } finally {
      await this.settle();
    }
  }

  private changePlace(thread: string, into: boolean): Promise<void> {
    const { site, records } = this.needs;
    const [from, to] = into ? [site.folder, site.root] : [site.root, site.folder];
    return records.update((values) => {
      const place = placeOf(values, thread);
      place.worktree = into ? site.name : undefined;
      if (!into) place.past.push(site.name);
      place.moves.push(this.pathsFor(into));
      place.notes = [
        `The user has moved this thread, with its changes, from ${quote(from)} to ${quote(to)}. ` +
          "Paths from earlier turns now mean the same files there. Read and change nothing in the old place.",
      ];
    });
  }

  private pathsFor(into: boolean): Move {
    const { repository, top } = this.needs.site;
    return { from: into ? repository : top, to: into ? top : repository, at: Date.now() };
  }
}
