import { signal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import type { PanelCommand } from "../../src/messages/actions";
import { plural } from "../../src/messages/words";
import type { WorktreeView } from "../../src/messages/worktree";
import { Icon } from "../controls/Icon";
import { Button } from "../controls/toolkit";
import { run } from "../host";
import { failure, view } from "../state";
import { useUnapplied } from "./useUnapplied";

/** The transfers that a later turn has made old news. The header's menu can still undo them. */
const past = signal<ReadonlySet<string>>(new Set());

const link = (label: string, command: PanelCommand) => (
  <button class="link" onClick={() => run(command)}>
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
  const apply = () => {
    failure.value = undefined;
    run("applyWorktree");
  };
  return (
    <section class="card unapplied" aria-label="Work to apply">
      <div>
        <strong>{plural(count, "file")} to apply</strong>
        <p class="quiet">Keep only marks a change as reviewed. Apply puts it in your folder.</p>
      </div>
      <Button primary title={`Merge this worktree's changes into ${view.folder.value.name}`} onClick={apply}>
        Apply
      </Button>
    </section>
  );
}

/** Offers Apply while the worktree has work that the folder lacks, and says what the latest Apply or Update did. */
export function WayBack({ worktree }: { worktree: WorktreeView }) {
  const { transfer, state, task } = worktree;
  const unapplied = useUnapplied(worktree);
  const isRunning = !!view.turn.value;
  useEffect(() => {
    if (isRunning && transfer) past.value = new Set(past.peek()).add(transfer.id);
  }, [isRunning, transfer?.id]);

  if (isRunning || task || state !== "ready" || view.movingTo.value || view.commit.value) return null;
  return (
    <>
      {transfer && !transfer.isUndone && !past.value.has(transfer.id) && <Transferred {...transfer} />}
      {!!unapplied && view.started.value && <Unapplied count={unapplied} />}
    </>
  );
}
