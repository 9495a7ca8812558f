import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { FieldProblems, RequestCard } from "../../src/messages/requests";
import { Disclosure } from "../controls/Disclosure";
import { Exact } from "../controls/Exact";
import { Icon } from "../controls/Icon";
import { onKeys } from "../controls/keys";
import { Note } from "../controls/Note";
import { forget, useRemembered } from "../controls/useRemembered";
import { act, attempt } from "../host";
import { WithCode } from "../markdown/UserText";
import { failure, named, pane, show, view } from "../state";
import { Counts, Diff, FileName } from "../transcript/Diff";
import { Answers } from "./Answers";
import { Fields, useValues } from "./Fields";
import { inWords, typedFields } from "./values";

const changeNames = { add: "add", delete: "delete", update: "" };

function Files({ card }: { card: RequestCard }) {
  return (
    <div>
      {card.files.map((file) => (
        <Disclosure
          open={card.files.length <= 3}
          summary={
            <>
              <FileName file={file} />
              <Counts {...file} />
              <span class="trailing">{changeNames[file.change]}</span>
            </>
          }
        >
          {() => (
            <>
              <Diff file={file} />
              <button class="link" onClick={() => act("openProposal", { id: card.id, path: file.path })}>
                Open the diff
              </button>
            </>
          )}
        </Disclosure>
      ))}
    </div>
  );
}

interface CardProps {
  card: RequestCard;
  /** Such as "1 of 3", when there are several. */
  place?: string;
  keyed: boolean;
}

function Card({ card, place, keyed }: CardProps) {
  const [values, setValues] = useValues(card.id, card.fields);
  const reasonId = `${card.id} reason`;
  const [reason, setReason] = useRemembered<string | undefined>(reasonId, () => undefined);
  const reasonInput = useRef<HTMLInputElement>(null);
  const [askedForReason, askForReason] = useState(0);
  // Focus only after a click, so that a card redrawn with its remembered reason does not take the focus.
  useLayoutEffect(() => {
    if (askedForReason) reasonInput.current?.focus();
  }, [askedForReason]);

  const typed = reason ?? inWords(typedFields(card.fields, values), values);
  const lastTyped = useRef(typed);
  useLayoutEffect(() => {
    if (typed !== lastTyped.current) act("setTyped", { id: card.id, text: typed });
    lastTyped.current = typed;
  }, [card.id, typed]);

  const [problems, setProblems] = useState<FieldProblems>({});
  const section = useRef<HTMLElement>(null);
  const [refusals, setRefusals] = useState(0);
  useLayoutEffect(
    () => section.current?.querySelector("[role=alert]")?.scrollIntoView({ block: "nearest" }),
    [refusals],
  );

  const choose = async (choice: number) => {
    failure.value = undefined;
    const declines = card.choices[choice]?.role === "decline";
    const mayBeRefused = !declines && card.fields.length > 0;
    if (!mayBeRefused) show("composer");
    const { value: found, failed } = await attempt("answer", {
      id: card.id,
      answer: { choice, values, reason: declines ? reason : undefined },
    });
    if (failed) return;
    if (found && Object.keys(found).length > 0) {
      setProblems(found);
      return setRefusals(refusals + 1);
    }
    for (const id of [card.id, reasonId]) forget(id);
    if (mayBeRefused) show("composer");
  };
  const chooseRole = (wanted: string) => void choose(card.choices.findIndex(({ role }) => role === wanted));
  const giveReason = () => {
    setReason(reason ?? "");
    askForReason(askedForReason + 1);
  };

  return (
    <section
      class="card request"
      aria-label={place ? `${card.title} ${place}` : card.title}
      tabIndex={-1}
      ref={section}
    >
      <h2>
        <Icon name={card.fields.length ? "question" : "shield"} />{" "}
        <span>
          <Exact text={card.title} />
        </span>
        {place && <span class="count">{place}</span>}
      </h2>
      <div class="request-body">
        {card.agent && <p class="quiet">From the sub-agent {card.agent}</p>}
        {card.warnings.map((text) => (
          <Note icon="warning">
            <Exact text={named(text)} />
          </Note>
        ))}
        {[card.command, card.url].map(
          (text) =>
            text && (
              <pre class="output command whole">
                <Exact text={text} />
              </pre>
            ),
        )}
        {card.reason && (
          <p class="reason" tabIndex={0}>
            <WithCode text={card.reason} />
          </p>
        )}
        {card.files.length > 0 && <Files card={card} />}
        {card.facts.map((fact) => (
          <p class="quiet">
            <Exact text={fact} />
          </p>
        ))}
        <Fields
          fields={card.fields}
          values={values}
          problems={problems}
          onChange={(next, changed) => {
            setValues(next);
            setProblems({ ...problems, [changed]: "" });
          }}
          onSubmit={() => chooseRole("approve")}
        />
      </div>
      <div class="request-foot">
        {reason !== undefined && (
          <input
            ref={reasonInput}
            aria-label="Reason for declining"
            placeholder="Tell Codex why, then Enter to decline"
            value={reason}
            onInput={({ currentTarget }) => setReason(currentTarget.value)}
            onKeyDown={onKeys({ Enter: () => chooseRole("decline"), Escape: () => setReason(undefined) })}
          />
        )}
        <Answers
          card={card}
          keyed={keyed}
          choose={(choice) => void choose(choice)}
          giveReason={card.fields.length ? undefined : giveReason}
        />
      </div>
    </section>
  );
}

export function Requests() {
  const list = useRef<HTMLDivElement>(null);
  const asked = pane.value;
  useLayoutEffect(() => {
    if (asked.name === "request") list.current?.querySelector("section")?.focus();
  }, [asked]);

  const cards = view.requests.value;
  if (!cards.length) return null;
  const several = cards.length > 1;
  // With another request on screen, the keys ask which one is meant.
  const anotherWaits = Object.entries(view.activity.value).some(
    ([key, activity]) => activity === "waiting" && key !== view.key.value,
  );
  return (
    <div class="requests" ref={list}>
      {cards.map((card, index) => (
        <Card
          key={card.id}
          card={card}
          place={several ? `${index + 1} of ${cards.length}` : undefined}
          keyed={!several && !anotherWaits}
        />
      ))}
    </div>
  );
}
