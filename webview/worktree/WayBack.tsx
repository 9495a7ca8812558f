import type { PanelCommand } from "../../src/messages/actions";
import { plural } from "../../src/messages/words";
import type { WorktreeView } from "../../src/messages/worktree";
import { Icon } from "../controls/Icon";
import { Button } from "../controls/toolkit";
import { run } from "../host";
import { failure, show, view } from "../state";
import { latestTransfer } from "./latestTransfer";
import { useUnapplied } from "./useUnapplied";

/** The button goes away with its work, so the focus returns to the composer. */
const start = (command: PanelCommand) => () => {
  failure.value = undefined;
  run(command);
  show("composer");
};

const link = (label: string, command: PanelCommand) => (
  <button class="link" onClick={start(command)}>
    {label}
  </button>
);

function Transferred({ kind, fileCount }: NonNullable<WorktreeView["transfer"]>) {
  const [files, folder] = [plural(fileCount, "file"), view.folder.value.name];
  const text = kind === "apply" ? `Applied ${files} to ${folder}` : `Updated ${files} from ${folder}`;
  return (
    <div class="transferred">
      <span class="note" role="status" title={text}>
        <Icon name="check" />
        <span class="clip">{text}</span>
      </span>
      <span class="links">
        {kind === "apply" && link("Review", "reviewApplied")}
        {kind === "apply" ? link("Undo Apply", "undoApply") : link("Undo Update", "undoUpdate")}
      </span>
    </div>
  );
}

function Unapplied({ count }: { count: number }) {
  return (
    <section class="card unapplied" aria-label="Work to apply">
      <strong>{plural(count, "file")} to apply</strong>
      <Button
        primary
        title={`Merge this worktree's changes into ${view.folder.value.name}`}
        onClick={start("applyWorktree")}
      >
        Apply
      </Button>
      <p class="quiet">Changes reach your folder with Apply, not with Keep.</p>
    </section>
  );
}

/** Offers Apply while the worktree has work that the folder lacks, and says what the latest Apply or Update did. */
export function WayBack({ worktree }: { worktree: WorktreeView }) {
  const { state, task } = worktree;
  const transfer = latestTransfer.value;
  const unapplied = useUnapplied(worktree);
  if (view.turn.value || task || state !== "ready" || view.movingTo.value || view.commit.value) return null;
  return (
    <>
      {transfer && <Transferred {...transfer} />}
      {!!unapplied && view.started.value && <Unapplied count={unapplied} />}
    </>
  );
}
