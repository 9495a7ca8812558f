import { useLayoutEffect, useRef } from "preact/hooks";
import { clockTime } from "../../src/messages/usage";
import type { WakeView } from "../../src/messages/wakes";
import { Chips } from "../controls/Chips";
import { Exact } from "../controls/Exact";
import { Icon, IconButton } from "../controls/Icon";
import { act } from "../host";
import { show, view } from "../state";
import { triggerIcons } from "../transcript/SentBy";

const TELL = "Tell Codex when this ends";

/** For the wakes whose message the user has not typed. */
const titles: Partial<Record<WakeView["awaits"]["kind"], string>> = {
  limit: "Continue when the limit resets",
  command: TELL,
};

function Awaited({ awaits }: Pick<WakeView, "awaits">) {
  if (awaits.kind === "command") {
    return (
      <code class="clip" title={awaits.command}>
        <Exact text={awaits.command} />
      </code>
    );
  }
  if (awaits.kind !== "thread") return <>Waits until {clockTime(awaits.at)}</>;
  return (
    <>
      <span class="awaited">
        Waits for
        <button class="link clip" title={awaits.title} onClick={() => act("openThread", {}, awaits.key)}>
          {awaits.title}
        </button>
      </span>
      {awaits.setback && (
        <>
          <strong>{awaits.setback}</strong> Have it finish, or send this now.
        </>
      )}
    </>
  );
}

/** An entry of the queue that waits for a time or an event. */
export function Wake({ id, awaits, text, chips, held }: WakeView) {
  const title = titles[awaits.kind];
  const icon = triggerIcons[awaits.kind === "time" ? "later" : awaits.kind];
  const entry = useRef<HTMLLIElement>(null);
  // In a long queue, nothing else would show that the message was taken.
  useLayoutEffect(() => entry.current?.scrollIntoView({ block: "nearest" }), []);
  const perform = (action: "send" | "cancel") => () => {
    act("wake", { id, action });
    show("composer");
  };
  return (
    <li class="wake" ref={entry}>
      <div class="shelf-line">
        {held ? <Icon name="warning" /> : <Icon name={icon} label="Waiting" />}
        {(title ?? text) ? (
          <span class="clip" title={title ?? text}>
            {title ?? text}
          </span>
        ) : (
          <Chips chips={chips} />
        )}
        {(awaits.kind !== "command" || held) && (
          <IconButton icon="arrow-up" label="Send now" onClick={perform("send")} />
        )}
        <IconButton
          icon="close"
          label="Cancel"
          hint={title ? undefined : "Cancel, and put the message back in the composer"}
          onClick={perform("cancel")}
        />
      </div>
      {text && <Chips chips={chips} />}
      {(!held || awaits.kind === "command") && (
        <p class="quiet">
          <Awaited awaits={awaits} />
        </p>
      )}
      {held && (
        <p class="quiet">
          <strong>Not sent.</strong> {held}
        </p>
      )}
    </li>
  );
}

/** On the line of a background command. */
export function TellWhenEnded({ itemId }: { itemId: string }) {
  const wake = view.wakes.value.find(({ awaits }) => awaits.kind === "command" && awaits.itemId === itemId);
  const toggle = () =>
    wake ? act("wake", { id: wake.id, action: "cancel" }) : act("tellWhenEnded", { id: itemId });
  return <IconButton icon="bell" label={TELL} aria-pressed={!!wake} onClick={toggle} />;
}
