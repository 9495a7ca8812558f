import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { QueueEdit } from "../../src/messages/actions";
import type { OutboxEntry } from "../../src/messages/view";
import { Chips } from "../controls/Chips";
import { Icon, IconButton } from "../controls/Icon";
import { onKeys } from "../controls/keys";
import { Button } from "../controls/toolkit";
import { act } from "../host";
import { WithCode } from "../markdown/UserText";
import { show, view } from "../state";
import { Wake } from "./Wakes";

/** The host stores each change, so a reload in the middle of an edit loses nothing. */
function Editor({ entry }: { entry: OutboxEntry }) {
  const [text, setText] = useState(entry.text);
  const input = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    if (document.hasFocus()) input.current?.focus();
    input.current?.setSelectionRange(text.length, text.length);
  }, []);

  const perform = (edit: QueueEdit) => act("editQueued", { id: entry.id, edit });
  const end = (step: "done" | "cancel") => () => {
    perform({ step });
    show("composer");
  };
  return (
    <div class="queue-editor">
      <div class="composer">
        <Chips chips={entry.chips} onRemove={({ id }) => perform({ step: "detach", attachmentId: id })} />
        <textarea
          ref={input}
          aria-label="Waiting message"
          value={text}
          onInput={({ currentTarget: { value } }) => {
            setText(value);
            perform({ step: "type", text: value });
          }}
          onKeyDown={onKeys({ Enter: ({ shiftKey }) => !shiftKey && end("done")(), Escape: end("cancel") })}
        />
      </div>
      <div class="buttons">
        <Button primary onClick={end("done")}>
          Save
        </Button>
        <Button onClick={end("cancel")}>Cancel</Button>
      </div>
    </div>
  );
}

const sendButtons = {
  queued: { icon: "arrow-up", label: "Steer with it now" },
  held: { icon: "refresh", label: "Try again" },
};

function Waiting({ entry: { id, text, chips, state } }: { entry: OutboxEntry }) {
  const held = state === "held";
  const perform = (action: "send" | "remove") => () => {
    act("outbox", { id, action });
    show("composer");
  };
  return (
    <div class="shelf-line">
      {held ? <Icon name="warning" /> : <Icon name="clock" label="Queued" />}
      {text ? (
        <span class="clip" title={text}>
          <WithCode text={text} />
        </span>
      ) : (
        <Chips chips={chips} />
      )}
      {(state === "queued" || held) && <IconButton {...sendButtons[state]} onClick={perform("send")} />}
      <IconButton
        icon="edit"
        label="Edit"
        onClick={() => act("editQueued", { id, edit: { step: "begin" } })}
      />
      <IconButton icon="close" label="Discard" onClick={perform("remove")} />
    </div>
  );
}

function Paused({ firstId }: { firstId: string }) {
  const resume = () => {
    act("outbox", { id: firstId, action: "send" });
    show("composer");
  };
  return (
    <div class="shelf-line">
      <Icon name="debug-pause" />
      <span class="clip quiet" title="It also goes after your next message.">
        Queue paused
      </span>
      <button class="link" onClick={resume}>
        Send queue
      </button>
    </div>
  );
}

export function Queue() {
  const waiting = view.outbox.value.filter(({ state }) => state !== "sending");
  const wakes = view.wakes.value;
  if (!waiting.length && !wakes.length) return null;
  const paused = waiting.find(({ state, editing }) => state === "paused" && !editing);
  return (
    <>
      {paused && !view.unavailable.value && <Paused firstId={paused.id} />}
      <ul aria-label="Queue">
        {waiting.map((entry) => (
          <li key={entry.id}>
            {entry.editing ? <Editor entry={entry} /> : <Waiting entry={entry} />}
            {!entry.editing && entry.text && <Chips chips={entry.chips} />}
            {entry.trigger?.kind === "goal" && <p class="quiet">{entry.trigger.label}</p>}
            {entry.state === "held" && (
              <p class="quiet">
                <strong>Not sent.</strong> {entry.problem ?? entry.heldWithQueue}
                {entry.doubtful && " In case it did arrive, Try again looks for it first."}
              </p>
            )}
          </li>
        ))}
        {wakes.map((wake) => (
          <Wake key={wake.id} {...wake} />
        ))}
      </ul>
    </>
  );
}
