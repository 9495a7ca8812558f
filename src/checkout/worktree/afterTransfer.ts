import { rebased } from "../../base/copies";
import { displayPath, isInside } from "../../base/paths";
import { quote } from "../../base/quote";
import type { FolderChanges, UndoOutcome } from "../../changes";
import { placeOf, type Records, type WorktreeRecord } from "./records";
import type { Site } from "./site";

const NAMED_TO_MODEL = 50;

type Kind = NonNullable<WorktreeRecord["transfer"]>["kind"];

const wording = {
  apply: { name: "An Apply", remedy: "Apply again to finish it, or undo it" },
  update: { name: "An Update", remedy: "Update again to finish it, or undo it" },
  undo: { name: "The undo of an Apply or Update", remedy: "Undo again to finish it" },
};

/** What has to follow the writes of an Apply, an Update or their undo, even if the window dies in between. */
export class AfterTransfer {
  constructor(private readonly needs: { site: Site; records: Records; changes: FolderChanges }) {}

  /** Runs the work on the transfer with this id, and then what has to follow for the files that it has written. */
  async run<T extends UndoOutcome>(kind: Kind, id: string, work: () => Promise<T>): Promise<T> {
    const { site, records } = this.needs;
    await records.set(site.name, { transfer: { kind, id } });
    const outcome = await work();
    await this.written(kind, "restored" in outcome ? outcome.restored : []);
    return outcome;
  }

  /** For a window that has died. The user is told, since half of a merge may look like all of it. */
  async recover(): Promise<void> {
    const { site, records, changes } = this.needs;
    const { transfer } = records.get(site.name);
    if (!transfer) return;
    await changes.marks.read();
    const files = changes.transfers.filesOf(transfer.id);
    if (files.length === 0) return;
    if (transfer.kind === "update") await changes.transfers.keep(transfer.id);
    await this.written(transfer.kind, files);
    const { name, remedy } = wording[transfer.kind];
    site.data.report(`${name} of the worktree ${site.name} was cut off when a window closed. ${remedy}.`);
  }

  /** The marks of what is applied are in the folder now. Of a change in the worktree, its threads have to hear. */
  private async written(kind: Kind, files: string[]): Promise<void> {
    const { site, records, changes } = this.needs;
    if (kind === "apply") {
      const arrived = new Set(files.map((file) => rebased(file, site.repository, site.top)));
      return changes.marks.keep(changes.marks.files.filter((mark) => arrived.has(mark.path)));
    }
    const own = files.filter((file) => isInside(site.top, file));
    if (own.length === 0) return;
    const names = own.slice(0, NAMED_TO_MODEL).map((file) => quote(displayPath(site.root, file)));
    const more = own.length > names.length ? ` and ${own.length - names.length} more` : "";
    const did = kind === "update" ? "brought newer work from their own checkout into" : "undid an update of";
    const note = `The user ${did} these files: ${names.join(", ")}${more}. Read them again before you rely on them.`;
    await records.update((values) =>
      records.threadsIn(site.name).forEach((key) => placeOf(values, key).notes.push(note)),
    );
  }
}
