import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { ActionArgs } from "../../src/messages/actions";
import type { ChangedFile, ChangeSummary } from "../../src/messages/rows";
import { capitalize, plural } from "../../src/messages/words";
import { Exact } from "../controls/Exact";
import { Icon, IconButton } from "../controls/Icon";
import { Note } from "../controls/Note";
import { Path } from "../controls/Path";
import { Counts } from "./Diff";

type Action = ActionArgs<"turnChanges">["action"];

const kindIcons = {
  added: "diff-added",
  modified: "diff-modified",
  deleted: "diff-removed",
  renamed: "diff-renamed",
};

const faces = {
  review: { icon: "diff-multiple", turn: "Review", thread: "Review all" },
  undo: { icon: "discard", turn: "Undo turn", thread: "Undo thread" },
  redo: { icon: "redo", turn: "Redo turn", thread: "Redo thread" },
};

const states: Record<ChangeSummary["state"], { remark: string; actions: (keyof typeof faces)[] }> = {
  applied: { remark: "", actions: ["review", "undo"] },
  undone: { remark: ", undone", actions: ["review", "redo"] },
  partlyUndone: { remark: ", partly undone", actions: ["review", "undo", "redo"] },
  expired: { remark: ", too old to undo", actions: [] },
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
  const { files, fileCount, unsure, unsureCount, state } = changes;
  const { actions } = states[state === "undone" && unsureCount > 0 ? "partlyUndone" : state];
  // The thread's summary leaves out undone turns, so it is not labelled as partly undone.
  const remark = scope === "thread" && state === "partlyUndone" ? "" : states[state].remark;
  const counted = [
    fileCount > 0 && plural(fileCount, "file") + (scope === "thread" ? " in all" : "") + remark,
    unsureCount > 0 && (fileCount > 0 ? `${unsureCount} unsure` : plural(unsureCount, "unsure change")),
  ].filter(Boolean);
  return (
    <div>
      {counted.length > 0 && (
        <div class="changes-bar">
          <button
            class="line"
            aria-expanded={open}
            disabled={state === "expired"}
            onClick={() => setOpen(!open)}
          >
            <Icon name={open ? "chevron-down" : "chevron-right"} />
            <span class="clip">{counted.join(", ")}</span>
            {state !== "undone" && <Counts {...changes} />}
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
          <Files files={files} count={fileCount} onOpen={(path) => onAction("review", path)} />
          {[...new Set(unsure.map(({ reason }) => reason))].map((reason) => (
            <>
              <Note icon="question">Unsure: {reason}</Note>
              <Files
                files={unsure.filter((file) => file.reason === reason)}
                onOpen={(path) => onAction("reviewUnsure", path)}
              />
            </>
          ))}
          {unsureCount > unsure.length && <p class="quiet">and {unsureCount - unsure.length} more</p>}
          {actions.includes("undo") && fileCount + unsureCount > 1 && (
            <button class="link" onClick={() => onAction("undoSome")}>
              Choose files to undo…
            </button>
          )}
        </div>
      )}
      {(scope === "turn" || open) && changes.gaps.map((text) => <Note icon="warning">{text}</Note>)}
    </div>
  );
}

function Files({
  files,
  count = files.length,
  onOpen,
}: {
  files: ChangedFile[];
  count?: number;
  onOpen: (path: string) => void;
}) {
  return (
    <>
      {files.map((file) => (
        <button class="line" onClick={() => onOpen(file.path)}>
          <Icon name={kindIcons[file.kind]} label={capitalize(file.kind)} />
          <Path path={file.label} title={file.renamedFrom && `${file.renamedFrom} → ${file.label}`} />
          <Counts {...file} />
          <span class="clip changed-by" title={file.by.join("\n")}>
            <Exact text={file.by.join(" · ")} />
          </span>
        </button>
      ))}
      {count > files.length && <p class="quiet">and {count - files.length} more</p>}
    </>
  );
}
