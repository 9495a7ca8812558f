import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { CommitView, MixedWay } from "../../src/messages/review";
import { plural } from "../../src/messages/words";
import { Disclosure } from "../controls/Disclosure";
import { IconButton, Spinner } from "../controls/Icon";
import { isShortcut, modifier, onKeys } from "../controls/keys";
import { Note } from "../controls/Note";
import { Path } from "../controls/Path";
import { Button } from "../controls/toolkit";
import { useFocusFor } from "../controls/useFocusFor";
import { act } from "../host";
import { pane, show } from "../state";
import { Output } from "../transcript/Output";

const ways: Record<MixedWay, string> = {
  whole: "Commit the whole file, other edits too",
  asWritten: "Commit it as Codex wrote it",
  leaveOut: "Leave it out",
};

function Mixed({ path, label, reason, chosen, ...file }: CommitView["mixed"][number]) {
  return (
    <fieldset>
      <legend>
        <strong>{label}</strong>: {reason}
      </legend>
      {file.ways.map((way) => (
        <label class="radio">
          <input
            type="radio"
            name={path}
            checked={way === chosen}
            onChange={() => act("commit", { step: "choose", path, way })}
          />
          {ways[way]}
        </label>
      ))}
    </fieldset>
  );
}

function backToComposer(): void {
  if (pane.peek().name === "commit") show("composer");
}

/** Nothing happens in Git until the user confirms this card. */
export function Commit({ commit }: { commit: CommitView }) {
  const { step, drafting, revision, destination, names, fileCount, mixed, notes, problem } = commit;
  const [message, setMessage] = useState(commit.message);
  const card = useRef<HTMLElement>(null);
  /** A draft that arrives just as the user begins to type must not replace that. */
  const isTyping = useRef(false);
  useLayoutEffect(() => {
    if (!isTyping.current) setMessage(commit.message);
  }, [revision]);
  useFocusFor("commit", () => card.current?.querySelector<HTMLElement>("input, textarea"));
  useLayoutEffect(() => backToComposer, []);

  const confirm = () => act("commit", { step: "confirm", message });
  const cancel = () => act("commit", { step: "cancel" });
  const redraft = () => {
    isTyping.current = false;
    act("commit", { step: "redraft" });
  };
  return (
    <section
      class="card commit"
      aria-label="Commit"
      ref={card}
      onKeyDown={onKeys({ Enter: (event) => isShortcut(event) && confirm(), Escape: cancel })}
    >
      <Disclosure
        summary={<strong class="clip">{`Commit ${plural(fileCount, "file")} to ${destination}`}</strong>}
      >
        {() => names.map((name) => <Path path={name} />)}
      </Disclosure>
      {notes.map((text) => (
        <Note icon="info">{text}</Note>
      ))}
      {mixed.map((file) => (
        <Mixed key={file.path} {...file} />
      ))}
      <div class="composer">
        <textarea
          aria-label="Commit message"
          placeholder={drafting ? "Codex is drafting a message…" : `Message (${modifier}+Enter to commit)`}
          readOnly={step === "committing"}
          value={message}
          onInput={({ currentTarget: { value } }) => {
            isTyping.current = true;
            setMessage(value);
            act("commit", { step: "type", message: value });
          }}
        />
      </div>
      {problem && (
        <div role="alert">
          <Note icon="error">{problem.title}</Note>
          {problem.output && <Output text={problem.output} />}
        </div>
      )}
      <div class="buttons">
        <Button primary title={`${modifier}+Enter`} onClick={confirm}>
          {step === "committing" ? "Committing…" : "Commit"}
        </Button>
        <Button onClick={cancel}>Cancel</Button>
        <span class="trailing">
          {drafting || step !== "ready" ? (
            <Spinner label="Working" />
          ) : (
            <IconButton icon="sparkle" label="Draft the message again" onClick={redraft} />
          )}
        </span>
      </div>
    </section>
  );
}
