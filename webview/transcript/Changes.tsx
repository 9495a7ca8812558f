import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { ChangeSummary } from "../../src/messages/rows";
import { capitalize, plural } from "../../src/messages/words";
import { Icon, IconButton } from "../controls/Icon";
import { Note } from "../controls/Note";
import { Path } from "../controls/Path";
import { Counts } from "./Diff";

type Action = "review" | "undo" | "redo";

const kindIcons = {
  added: "diff-added",
  modified: "diff-modified",
  deleted: "diff-removed",
  renamed: "diff-renamed",
};

const states: Record<ChangeSummary["state"], { remark: string; actions: Action[] }> = {
  applied: { remark: "", actions: ["review", "undo"] },
  undone: { remark: ", undone", actions: ["review", "redo"] },
  partlyUndone: { remark: ", partly undone", actions: ["review", "undo", "redo"] },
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
  /** One more button, before the others. */
  children?: ComponentChildren;
}

export function Changes({ changes, scope, onAction, children }: Props) {
  const [open, setOpen] = useState(false);
  const { files, fileCount } = changes;
  const { actions } = states[changes.state];
  // The thread's summary leaves out undone turns, so it is not labelled as partly undone.
  const remark = scope === "thread" && changes.state === "partlyUndone" ? "" : states[changes.state].remark;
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
            {children}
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
            <button class="line" onClick={() => onAction("review", file.path)}>
              <Icon name={kindIcons[file.kind]} label={capitalize(file.kind)} />
              <Path path={file.label} title={file.renamedFrom && `${file.renamedFrom} → ${file.label}`} />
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
