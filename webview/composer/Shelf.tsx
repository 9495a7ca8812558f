import { describeLimit } from "../../src/messages/usage";
import type { ThreadView } from "../../src/messages/view";
import { Exact } from "../controls/Exact";
import { Icon, IconButton } from "../controls/Icon";
import { Note } from "../controls/Note";
import { act, run } from "../host";
import { view } from "../state";
import { Check } from "./Check";
import { Goal } from "./Goal";
import { Queue } from "./Queue";
import { SideAnswer } from "./SideAnswer";
import { TellWhenEnded } from "./Wakes";

const NEARLY_USED_PERCENT = 80;

function Background({ id, kind, label }: ThreadView["background"][number]) {
  const isAgent = kind === "agent";
  return (
    <div class="shelf-line">
      <Icon name={isAgent ? "organization" : "terminal"} label="Still running" />
      {isAgent ? (
        <span class="clip">{label} is working</span>
      ) : (
        <code class="clip" title={label}>
          <Exact text={label} />
        </code>
      )}
      {!isAgent && <TellWhenEnded itemId={id} />}
      <IconButton
        icon="stop-circle"
        label={isAgent ? "Stop this sub-agent" : "End this command"}
        onClick={() => act("stopCommand", { id })}
      />
    </div>
  );
}

/** Limits, background work, the goal and queued messages. */
function StatusLines() {
  return (
    <div class="shelf">
      {view.limits.value.map(
        (limit) =>
          limit.usedPercent >= NEARLY_USED_PERCENT && <Note icon="dashboard">{describeLimit(limit)}</Note>,
      )}
      {view.remarks.value.map(({ icon, text }) => (
        <Note key={text} icon={icon}>
          <span class="verbatim">{text}</span>
        </Note>
      ))}
      {view.context.value?.offerCompact && !view.turn.value && (
        <Note icon="fold">
          Replaced copies of context have piled up.{" "}
          <button class="link" onClick={() => run("compact")}>
            Compact
          </button>
        </Note>
      )}
      {view.background.value.map((work) => (
        <Background key={work.id} {...work} />
      ))}
      <Check />
      <Goal />
      <Queue />
      {view.unstored.value && (
        <Note icon="warning">
          What you wrote here could not be stored, and lasts only as long as this window.
        </Note>
      )}
    </div>
  );
}

/** What lies just above the composer. */
export function Shelf() {
  return (
    <>
      <SideAnswer />
      <StatusLines />
    </>
  );
}
