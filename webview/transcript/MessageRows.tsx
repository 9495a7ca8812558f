import { useSignalEffect } from "@preact/signals";
import { useState } from "preact/hooks";
import type { ActionArgs } from "../../src/messages/actions";
import type { Field } from "../../src/messages/requests";
import type { RowOf, SyncReport } from "../../src/messages/rows";
import { syncedNames } from "../../src/messages/synced";
import { Chips } from "../controls/Chips";
import { Disclosure } from "../controls/Disclosure";
import { Icon, IconButton, Spinner } from "../controls/Icon";
import { Note } from "../controls/Note";
import { ItemImages } from "../controls/Thumbnail";
import { Button } from "../controls/toolkit";
import { act } from "../host";
import { Link } from "../markdown/Link";
import { Markdown } from "../markdown/Markdown";
import { UserText, WithCode } from "../markdown/UserText";
import { Fields, useValues } from "../requests/Fields";
import { inWords } from "../requests/values";
import { foundRow, named, show, view } from "../state";
import { SentBy } from "./SentBy";

/** How much of a long message shows at first. */
const OPENING = /^(?:[^\n]*\n){0,11}[^\n]*/;
const MAX_USER_CHARS = 1000;
const MAX_SYNCED_NAMES = 6;

function Synced({ report: { changes, warnings } }: { report: SyncReport }) {
  const sent = syncedNames(changes);
  const more = sent.length - MAX_SYNCED_NAMES;
  return (
    <div class="synced">
      {sent.length > 0 && (
        <button class="note" title={sent.join("\n")} onClick={() => show("inspector")}>
          <Icon name="sync" />
          <span>
            Synced {sent.slice(0, MAX_SYNCED_NAMES).join(", ")}
            {more > 0 && ` and ${more} more`}
          </span>
        </button>
      )}
      {changes.map(
        ({ label, change, reason }) =>
          change === "leftOut" && (
            <Note icon="warning">
              Left out {label}: {reason}
            </Note>
          ),
      )}
      {warnings.map((text) => (
        <Note icon="warning">{text}</Note>
      ))}
    </div>
  );
}

export function UserRow({ row }: { row: RowOf<"user"> }) {
  const opening = OPENING.exec(row.text.slice(0, MAX_USER_CHARS))?.[0] ?? "";
  const [whole, setWhole] = useState(opening.length >= row.text.trimEnd().length);
  // The match may be in the part that is cut off.
  useSignalEffect(() => {
    if (foundRow.value === row.id) setWhole(true);
  });
  return (
    <>
      {row.trigger && <SentBy trigger={row.trigger} />}
      <div class="user">
        {row.editable && (
          <div class="hover-actions">
            <IconButton
              icon="edit"
              label="Edit this message"
              onClick={() => act("rewind", { turnId: row.turnId })}
            />
          </div>
        )}
        <UserText text={whole ? row.text : `${opening}…`} />
        {!whole && (
          <button class="link" onClick={() => setWhole(true)}>
            Show all
          </button>
        )}
        <Chips chips={row.chips} />
      </div>
      {row.synced && <Synced report={row.synced} />}
    </>
  );
}

/** Questions that Codex asks without waiting for the answers, which are sent as an ordinary message. */
function Questions({ rowId, fields }: { rowId: string; fields: Field[] }) {
  const [values, setValues] = useValues(rowId, fields);
  const [sent, setSent] = useState(false);
  const submit = () => {
    const text = inWords(fields, values);
    if (!text) return;
    act("reply", { text });
    setSent(true);
  };
  if (sent) return null;
  return (
    <div class="card">
      <Fields fields={fields} values={values} onChange={setValues} onSubmit={submit} />
      <div class="buttons">
        <Button primary onClick={submit}>
          Answer
        </Button>
      </div>
    </div>
  );
}

export function AgentRow({ row, latest }: { row: RowOf<"agent">; latest: boolean }) {
  return (
    <>
      <Markdown text={row.text} streaming={row.status === "running"} />
      {latest && !!row.questions?.length && <Questions rowId={row.id} fields={row.questions} />}
    </>
  );
}

export function ReasoningRow({ row }: { row: RowOf<"reasoning"> }) {
  const heading = [...row.text.matchAll(/^\*\*(.+)\*\*$/gm)].at(-1)?.[1] ?? row.text.slice(0, 200);
  const summary = (
    <>
      <span class="clip thought">
        <WithCode text={heading} />
      </span>
      {row.status === "running" && (
        <span class="trailing">
          <Spinner label="Thinking" />
        </span>
      )}
    </>
  );
  return (
    <Disclosure icon="thinking" summary={summary}>
      {() => <Markdown text={row.text} />}
    </Disclosure>
  );
}

export function PlanRow({ row, latest }: { row: RowOf<"plan">; latest: boolean }) {
  const on = (action: ActionArgs<"plan">["action"]) => () => act("plan", { id: row.id, action });
  const isDone = row.status === "done";
  return (
    <div class="card">
      <div class="card-head">
        <h2>
          <Icon name="checklist" /> Plan
        </h2>
        {isDone && <IconButton icon="copy" label="Copy the plan" onClick={on("copy")} />}
        {isDone && (
          <IconButton icon="go-to-file" label="Open the plan to edit or comment" onClick={on("open")} />
        )}
      </div>
      <Markdown text={row.text} />
      {latest && isDone && !view.turn.value && (
        <div class="buttons">
          <Button primary onClick={on("implement")}>
            Implement this plan
          </Button>
          <Button onClick={on("implementFresh")}>In a fresh thread</Button>
        </div>
      )}
    </div>
  );
}

export function NoteRow({ row }: { row: RowOf<"note"> }) {
  return (
    <>
      <Note icon={row.icon}>
        {row.link ? <Link href={row.link}>{named(row.text)}</Link> : <span class="verbatim">{row.text}</span>}
        {row.agentId && (
          <>
            {" · "}
            <button class="link" onClick={() => act("openAgent", { id: row.id })}>
              Show its work
            </button>
          </>
        )}
      </Note>
      <ItemImages itemId={row.id} count={row.images} label="Open the image" />
      {row.caveat && <Note icon="warning">{row.caveat}</Note>}
    </>
  );
}
