import type { WorktreeView } from "../../src/messages/worktree";
import { Spinner } from "../controls/Icon";
import { view } from "../state";
import { RunningSetup } from "./Setup";
import { WayBack } from "./WayBack";

const tasks: Record<NonNullable<WorktreeView["task"]>, string> = {
  making: "Making the worktree",
  applying: "Applying the worktree's changes",
  updating: "Updating the worktree",
  undoing: "Undoing",
  moving: "Moving the thread",
  removing: "Removing the worktree",
};

function progress(): string | undefined {
  const [to, task, started] = [view.movingTo.value, view.worktree.value?.task, view.started.value];
  if (to === "folder") return "Moving the thread to the folder";
  if (to) return started ? "Moving the thread to a worktree" : tasks.making;
  return task === "making" && started ? "Bringing the worktree back" : task && tasks[task];
}

/** What is happening to the worktree, and the way back from it. It lies above the composer. */
export function WorktreeStatus() {
  const [worktree, text] = [view.worktree.value, progress()];
  return (
    <>
      {text && (
        <div class="note" role="status">
          <Spinner />
          <span>{text}</span>
        </div>
      )}
      {worktree?.setup?.step === "running" && <RunningSetup {...worktree.setup} />}
      {worktree && <WayBack key={`${view.key.value} ${worktree.name}`} worktree={worktree} />}
    </>
  );
}
