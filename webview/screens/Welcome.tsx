import { Recent } from "../history/Recent";
import { covered, view } from "../state";
import { destination, PlaceSwitch } from "../worktree/PlaceSwitch";
import { Message } from "./Message";
import { Starters } from "./Starters";

export function Welcome() {
  const { name, firstUse } = view.folder.value;
  // History can rename and delete threads, so the list is read again after it, as it is after a lost connection.
  const listsRecent = !covered.value && view.screen.value.kind === "chat";
  const inWorktree = destination() === "worktree";
  return (
    <div class="welcome">
      <Message icon="comment-discussion" title={`Work with Codex in ${inWorktree ? "a worktree" : name}`}>
        <p>
          {inWorktree
            ? "Codex works in a separate copy of your files. Your folder gets its changes only when you apply them."
            : "Your context files and skills are synced before every turn, and you can review and undo what Codex changes."}
        </p>
        {firstUse && (
          <p>
            With your first message, Codex will trust this folder and load its <code>.codex</code> config,
            which can start programs.
          </p>
        )}
      </Message>
      <PlaceSwitch />
      <Starters />
      {listsRecent && <Recent />}
    </div>
  );
}
