import { useState } from "preact/hooks";
import type { ChangeSummary } from "../../src/messages/rows";
import { plural } from "../../src/messages/words";
import { Icon, IconButton } from "../controls/Icon";
import { Note } from "../controls/Note";
import { Counts } from "./Diff";

type Action = "review" | "undo" | "redo";

const states: Record<ChangeSummary["state"], { remark: string; actions: Action[] }> = {
  applied: { remark: "", actions: ["review", "undo"] },
  undone: { remark: ", undone", actions: ["review", "redo"] },
  partlyUndone: { remark: ", partly undone", actions: ["undo", "redo"] },
  expired: { remark: ", too old to undo", actions: [] },
};

const faces = {
  review: { icon: "diff-multiple", turn: "Review", thread: "Review all" },
  undo: { icon: "discard", turn: "Undo turn", thread: "Undo thread" },
  redo: { icon: "redo", turn: "Redo turn", thread: "Redo thread" },
};

interface Props {
  changes: ChangeSummary;
  scope: "turn" | "thread";
  onAction: (action: Action, path?: string) => void;
}

export function Changes({ changes, scope, onAction }: Props) {
  const [open, setOpen] = useState(false);
  const { files, fileCount } = changes;
  const { remark, actions } = states[changes.state];
  return (
    <div>
      {fileCount > 0 && (
        <div class="changes-bar">
          <button class="line" aria-expanded={open} onClick={() => setOpen(!open)}>
            <Icon name={open ? "chevron-down" : "chevron-right"} />
            <span class="clip">
              {plural(fileCount, "file")}
              {scope === "thread" && " in all"}
              {remark}
            </span>
            {!remark && <Counts {...changes} />}
          </button>
          <span class={scope === "turn" ? "links" : undefined}>
            {actions.map((action) =>
              scope === "turn" ? (
                <button class="link" onClick={() => onAction(action)}>
                  {faces[action].turn}
                </button>
              ) : (
                <IconButton
                  icon={faces[action].icon}
                  label={faces[action].thread}
                  onClick={() => onAction(action)}
                />
              ),
            )}
          </span>
        </div>
      )}
      {open && (
        <div class="disclosed changed-files">
          {files.map((file) => (
            <button class="line" title={file.path} onClick={() => onAction("review", file.path)}>
              <span class="clip">{file.label}</span>
              <Counts {...file} />
            </button>
          ))}
          {fileCount > files.length && <p class="quiet">and {fileCount - files.length} more</p>}
        </div>
      )}
      {(scope === "turn" || open) && changes.gaps.map((text) => <Note icon="warning">{text}</Note>)}
    </div>
  );
}
