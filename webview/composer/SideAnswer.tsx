import type { ActionInput } from "../../src/messages/actions";
import type { SideCard } from "../../src/messages/view";
import { CopyButton } from "../controls/CopyButton";
import { Icon, IconButton, Spinner } from "../controls/Icon";
import { onKeys } from "../controls/keys";
import { Note } from "../controls/Note";
import { act } from "../host";
import { Markdown } from "../markdown/Markdown";
import { show, view } from "../state";

/** Each of these takes away the control that has the focus. */
const perform = (action: ActionInput<"side">["action"]) => () => {
  act("side", { action });
  show("composer");
};

function Card({ question, answer, state, problem }: SideCard) {
  const answering = state === "answering";
  return (
    <section class="side" aria-label="Side question" onKeyDown={onKeys({ Escape: perform("close") })}>
      <div class="side-head">
        {answering ? <Spinner label="Answering" /> : <Icon name="comment" />}
        <h2 title={question}>{question}</h2>
        {state !== "failed" && (
          <CopyButton of={{ text: answer }} label="Copy the answer" disabled={answering} />
        )}
        <IconButton icon="close" label={answering ? "Cancel" : "Close"} onClick={perform("close")} />
      </div>
      <div class="side-body" tabIndex={answer ? 0 : undefined} aria-live="polite" aria-busy={answering}>
        {answer && <Markdown text={answer} streaming={answering} />}
        {state === "failed" && (
          <>
            <Note icon="warning">{problem}</Note>
            <div class="links">
              <button class="link" onClick={perform("retry")}>
                Ask again
              </button>
              <button class="link" onClick={perform("moveToDraft")}>
                Move to the composer
              </button>
            </div>
          </>
        )}
      </div>
      <p class="quiet">Not part of the thread</p>
    </section>
  );
}

export function SideAnswer() {
  const card = view.side.value;
  return card && <Card key={card.id} {...card} />;
}
