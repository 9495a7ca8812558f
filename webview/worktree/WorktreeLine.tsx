import { shortName, type WorktreeView } from "../../src/messages/worktree";
import { Icon, IconButton } from "../controls/Icon";
import { Menu } from "../controls/Menu";
import { run } from "../host";
import { command } from "../menuCommand";
import { view } from "../state";

/** The header's second line, for a thread that works in a worktree. */
export function WorktreeLine({ worktree }: { worktree: WorktreeView }) {
  const { name, path, branch, startsFrom, state, task, canUndo } = worktree;
  const isThere = state === "ready";
  const isFree = !task && !view.turn.value && !view.movingTo.value;
  const isQuiet = isThere && isFree;
  const which = branch ?? (startsFrom ? `from ${startsFrom}` : shortName(name));
  return (
    <div class="spans worktree-line">
      <Menu
        label="Worktree"
        value={which}
        hint={path}
        class="pill"
        align="start"
        groups={[
          [
            command("Apply Worktree Changes", "applyWorktree", isQuiet),
            ...(canUndo.apply
              ? [
                  command("Review Applied Changes", "reviewApplied"),
                  command("Undo Apply", "undoApply", !task),
                ]
              : []),
          ],
          [
            command("Update Worktree", "updateWorktree", isQuiet),
            ...(canUndo.update ? [command("Undo Update", "undoUpdate", isQuiet)] : []),
            command("Commit Thread's Changes…", "commit", isQuiet && !!view.review.value?.canCommit),
            command("Create Branch…", "createBranch", isQuiet),
          ],
          [
            command("Move Thread to Folder", "moveToFolder", isFree && !view.unavailable.value),
            command("Show Worktrees", "showWorktrees"),
          ],
        ]}
      >
        <Icon name="git-branch" />
        <span class="clip">Worktree: {which}</span>
        <Icon name="chevron-down" />
      </Menu>
      <IconButton
        icon="terminal"
        label="Open a terminal in the worktree"
        disabled={!isThere}
        onClick={() => run("openWorktreeTerminal")}
      />
      <IconButton
        icon="empty-window"
        label="Open the worktree in a new window"
        disabled={!isThere}
        onClick={() => run("openWorktreeWindow")}
      />
    </div>
  );
}
