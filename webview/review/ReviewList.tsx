import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { ActionArgs } from "../../src/messages/actions";
import type { ReviewList as List, ReviewState } from "../../src/messages/review";
import type { ChangedFile } from "../../src/messages/rows";
import { capitalize, plural } from "../../src/messages/words";
import { Exact } from "../controls/Exact";
import { Icon, IconButton } from "../controls/Icon";
import { onKeys, roveFocus } from "../controls/keys";
import { Note } from "../controls/Note";
import { useRemembered } from "../controls/useRemembered";
import { act, run } from "../host";
import { view } from "../state";
import { Counts } from "../transcript/Diff";

type Action = ActionArgs<"review">["action"];

const kindIcons = {
  added: "diff-added",
  modified: "diff-modified",
  deleted: "diff-removed",
  renamed: "diff-renamed",
};

const states: Record<ReviewState, string> = {
  unreviewed: "",
  partlyReviewed: "partly",
  kept: "kept",
  partlyUndone: "partly undone",
  undone: "undone",
};

const on = (action: Action, path?: string) => () => act("review", { action, path });

function File({ file, show, children }: { file: ChangedFile; show: Action; children?: ComponentChildren }) {
  const { label, renamedFrom, kind, path, by } = file;
  const slash = label.lastIndexOf("/", label.length - 2);
  const title = [renamedFrom ? `${renamedFrom} → ${label}` : label, ...by].join("\n");
  return (
    <li class="review-file">
      <button class="line" title={title} onClick={on(show, path)}>
        <Icon name={kindIcons[kind]} label={capitalize(kind)} />
        <span class="clip name">
          <Exact text={label.slice(slash + 1)} />
        </span>
        {slash > 0 && (
          <span class="clip place">
            <Exact text={label.slice(0, slash)} />
          </span>
        )}
        <Counts {...file} />
      </button>
      {children}
    </li>
  );
}

function Verdict({ file: { state, path, label } }: { file: List["files"][number] }) {
  const isOpen = state === "unreviewed" || state === "partlyReviewed";
  const action = (name: Action, icon: string) => (
    <IconButton
      icon={icon}
      label={`${capitalize(name)} ${label}`}
      hint={capitalize(name)}
      onClick={({ currentTarget }) => {
        // The button is about to go, and the focus would go with it.
        currentTarget.parentElement?.querySelector("button")?.focus();
        on(name, path)();
      }}
    />
  );
  return (
    <>
      <span class={state === "unreviewed" ? "unseen" : `quiet state ${state}`}>{states[state] || state}</span>
      {isOpen && action("keep", "check")}
      {state === "undone" ? action("redo", "redo") : action("undo", "discard")}
    </>
  );
}

const link = (text: string, onClick: () => void) => (
  <button class="link" onClick={onClick}>
    {text}
  </button>
);

/** The files that the thread has changed since the last commit, and how far the user is with each. */
export function ReviewList({ list }: { list: List }) {
  const usually = useRemembered(`review ${view.key.value}`, () => true);
  const besideRequest = useState(false);
  // A request needs the room more.
  const [open, setOpen] = view.requests.value.length > 0 ? besideRequest : usually;
  const { files, fileCount, reviewedCount, undoneCount, unsure, unsureCount, canCommit } = list;
  const [isIdle, isDone] = [!view.turn.value, reviewedCount === fileCount];
  const commit = isIdle && canCommit && link("Commit…", () => run("commit"));
  const unlisted = fileCount + unsureCount - files.length - unsure.length;
  return (
    <section class="review" aria-label="Changed files">
      <div class="review-head">
        <button class="line" aria-expanded={open} onClick={() => setOpen(!open)}>
          <Icon name={open ? "chevron-down" : "chevron-right"} />
          <span class="clip">
            {fileCount > 0
              ? `${reviewedCount.toLocaleString()} of ${fileCount.toLocaleString()} reviewed`
              : plural(unsureCount, "unsure change")}
          </span>
        </button>
        <span class="links">
          {link("Review", on("show"))}
          {isDone ? commit : link("Keep All", on("keep"))}
        </span>
      </div>
      {open && (
        <div
          class="review-files"
          onKeyDown={onKeys({ ArrowDown: roveFocus(".line", 1), ArrowUp: roveFocus(".line", -1) })}
        >
          <ul>
            {files.map((file) => (
              <File key={`${file.renamedFrom ?? ""} ${file.path}`} file={file} show="show">
                <Verdict file={file} />
              </File>
            ))}
          </ul>
          {[...new Set(unsure.map(({ reason }) => reason))].map((reason) => (
            <>
              <Note icon="question">Unsure: {reason}</Note>
              <ul>
                {unsure.map((file) => file.reason === reason && <File file={file} show="showUnsure" />)}
              </ul>
            </>
          ))}
          {unlisted > 0 && <p class="quiet">and {unlisted.toLocaleString()} more</p>}
        </div>
      )}
      {open && isIdle && (
        <div class="links review-foot">
          {!isDone && commit}
          {undoneCount < fileCount + unsureCount && link("Undo All", on("undo"))}
          {undoneCount > 0 && link("Redo All", on("redo"))}
        </div>
      )}
    </section>
  );
}
