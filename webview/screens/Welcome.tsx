import { act } from "../host";
import { view } from "../state";
import { Message } from "./Message";

export function Welcome() {
  const { name, firstUse } = view.folder.value;
  const lean = view.options.value.profile === "lean";
  return (
    <Message icon="comment-discussion" title={`Work with Codex in ${name}`}>
      <p>
        Your context files and skills are synced before every turn, and you can review and undo what Codex
        changes.
      </p>
      {firstUse && (
        <p>
          With your first message, Codex will trust this folder and load its <code>.codex</code> config, which
          can start programs.
        </p>
      )}
      <p>
        {lean ? "This thread uses the lean prompt. " : ""}
        <button
          class="link"
          title="The lean prompt has short instructions and fewer tools, and so costs fewer tokens."
          onClick={() => act("setOptions", { profile: lean ? "standard" : "lean" })}
        >
          {lean ? "Use the standard one" : "Use the lean prompt"}
        </button>
      </p>
    </Message>
  );
}
