import { ancestry } from "../../base/paths";
import { Git } from "../../git/git";
import { hasMovedSince } from "../../git/refs";
import { isListed } from "../history/entries";
import { byFile, toolsOf } from "../history/files";
import type { Change, History } from "../history/history";
import { comparisonsOf, listFiles } from "../history/listing";
import type { Objects } from "../snapshots/objects";
import type { Choice, UndoOptions } from "../types";
import type { Direction } from "./restorer";

const HEAD_MOVED = "Git's HEAD has moved since, as it does in a pull or a branch switch.";

/** Which of some changes an undo or a redo takes. By default it takes all, and asks if any is in doubt. */
export class Choices {
  private constructor(
    private readonly changes: Change[],
    private readonly files: (Pick<Choice, "path" | "by" | "reason"> & { changes: Change[] })[],
  ) {}

  static async among(history: History, changes: Change[], direction: Direction): Promise<Choices> {
    const moved = new Map<string, boolean>();
    const reasons = new Map<Change, string | undefined>();
    for (const change of changes) {
      const { head, unsure } = change;
      const key = JSON.stringify(head);
      if (head && !moved.has(key)) {
        moved.set(key, await hasMovedSince(new Git(head.folder), head.commit).catch(() => false));
      }
      reasons.set(
        change,
        (direction === "undo" ? unsure : undefined) ?? (moved.get(key) ? HEAD_MOVED : undefined),
      );
    }
    const files = [false, true].flatMap((inDoubt) =>
      byFile(
        history.moves,
        changes.filter((change) => !!reasons.get(change) === inDoubt),
      ).map((file) => ({
        ...file,
        by: toolsOf(file),
        reason: file.changes.map((change) => reasons.get(change))[0],
      })),
    );
    return new Choices(changes, files);
  }

  get inDoubt(): boolean {
    return this.files.some(({ reason }) => reason);
  }

  get isEmpty(): boolean {
    return this.files.length === 0;
  }

  async list(objects: Objects, history: History): Promise<Choice[]> {
    const choices: Choice[] = [];
    for (const { path, by, reason, changes } of this.files) {
      const [comparison] = comparisonsOf(await listFiles(objects, history, changes));
      choices.push({ path, by, reason, comparison });
    }
    return choices.sort((a, b) => (a.path < b.path ? -1 : 1));
  }

  /** A folder that was made or removed goes with the files in it. An empty one goes if no sure file is left out. */
  take(chosen: UndoOptions["chosen"]): Change[] {
    const keyOf = ({ path, reason }: Pick<Choice, "path" | "reason">) => `${reason ? "?" : "!"}${path}`;
    const keys = chosen && new Set(chosen.map(keyOf));
    const isTaken = (file: (typeof this.files)[number]) => keys?.has(keyOf(file)) ?? !file.reason;
    const taken = new Set(this.files.filter(isTaken).flatMap(({ changes }) => changes));
    const paths = [...taken].flatMap(({ path, from }) => (from ? [from, path] : path));
    const above = new Set(paths.flatMap(ancestry));
    const isWhole = this.files.every((file) => !!file.reason || isTaken(file));
    return this.changes.filter((change) =>
      isListed(change) ? taken.has(change) : above.has(change.path) || (isWhole && !change.unsure),
    );
  }
}
