import type { Hunk, Mark } from "../../../changes";
import { plural } from "../../../messages/words";
import { confirm, shortList } from "../../shared/dialogs";
import { nameOf } from "../../shared/paths";
import { carryOut } from "../undoDialogs";
import type { MarkedFile } from "./files";

/** With a hunk, `files` is just its file. `asking` is called before any question. False if it was not done in full. */
type Verdict = (files: MarkedFile[], hunk: Hunk | undefined, asking: () => void) => Promise<boolean>;

export const byFolder = (files: MarkedFile[]) =>
  [...new Set(files.map(({ marks }) => marks))].map(
    (marks) => [marks, files.filter((file) => file.marks === marks).map(({ mark }) => mark)] as const,
  );

export const verdicts: Record<"keep" | "undo", Verdict> = {
  async keep(files, hunk) {
    for (const [marks, ofFolder] of byFolder(files)) await marks.keep(ofFolder, hunk);
    return true;
  },

  async undo(files, hunk, asking) {
    // VS Code's own Undo can reverse only edits to one file.
    const isEdit = ({ mark }: MarkedFile) => mark.before !== null && (!!hunk || !mark.movedFrom);
    if (files.length > 1 || !files.every(isEdit)) {
      asking();
      const detail = shortList(files.map(({ mark }) => nameOf(mark.path) + fateOf(mark)));
      const question = `Undo the unreviewed changes in ${plural(files.length, "file")}?`;
      if (!(await confirm(question, detail, "Undo"))) return false;
    }
    let isDone = true;
    for (const [marks, ofFolder] of byFolder(files)) {
      const done = await carryOut("Undo", async (options) => {
        const outcome = await marks.undo(ofFolder, hunk, options);
        if (outcome.status !== "done") asking();
        return outcome;
      });
      isDone &&= done;
    }
    return isDone;
  },
};

const fateOf = ({ before, movedFrom }: Mark) =>
  movedFrom ? ` (back to ${nameOf(movedFrom)})` : before ? "" : " (will be deleted)";
