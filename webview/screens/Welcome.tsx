import { Recent } from "../history/Recent";
import { covered, view } from "../state";
import { Message } from "./Message";
import { Starters } from "./Starters";

export function Welcome() {
  const { name, firstUse } = view.folder.value;
  // History can rename and delete threads, so the list is read again after it, as it is after a lost connection.
  const listsRecent = !covered.value && view.screen.value.kind === "chat";
  return (
    <div class="welcome">
      <Message icon="comment-discussion" title={`Work with Codex in ${name}`}>
        <p>
          Your context files and skills are synced before every turn, and you can review and undo what Codex
          changes.
        </p>
        {firstUse && (
          <p>
            With your first message, Codex will trust this folder and load its <code>.codex</code> config,
            which can start programs.
          </p>
        )}
      </Message>
      <Starters />
      {listsRecent && <Recent />}
    </div>
  );
}
