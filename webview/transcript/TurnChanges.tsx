import type { ActionArgs } from "../../src/messages/actions";
import type { ChangeSummary } from "../../src/messages/rows";
import { plural } from "../../src/messages/words";
import { IconButton } from "../controls/Icon";
import { act } from "../host";

const remarks = {
  applied: "",
  undone: ", undone",
  partlyUndone: ", partly undone",
  expired: ", too old to undo",
};

/** A turn's changes as history: its diff as it was, and the way to take the whole turn back. */
export function TurnChanges({ turnId, changes }: { turnId: string; changes: ChangeSummary }) {
  const { fileCount, undoneCount, unsureCount, state } = changes;
  const on = (action: ActionArgs<"turnChanges">["action"]) => () => act("turnChanges", { turnId, action });
  const link = (action: Parameters<typeof on>[0], text: string, title?: string) => (
    <button class="link" title={title} onClick={on(action)}>
      {text}
    </button>
  );
  const remark = undoneCount ? `, ${undoneCount.toLocaleString()} undone` : remarks[state];
  const files = `Changed ${plural(fileCount + undoneCount, "file")}${remark}`;
  if (state === "expired") return <p class="quiet">{files}</p>;
  if (!fileCount && !unsureCount) return null;
  const canUndo = state !== "undone" || unsureCount > 0;
  return (
    <div class="links turn-changes">
      {fileCount > 0 &&
        link(
          "show",
          files,
          state === "partlyUndone" ? "Show what is left of this turn's diff" : "Show this turn's diff",
        )}
      {unsureCount > 0 && link("showUnsure", plural(unsureCount, "unsure change"))}
      {canUndo && link("undo", "Undo turn")}
      {state !== "applied" && link("redo", "Redo turn")}
      {canUndo && fileCount + unsureCount > 1 && (
        <IconButton icon="checklist" label="Choose files to undo…" onClick={on("undoSome")} />
      )}
    </div>
  );
}
