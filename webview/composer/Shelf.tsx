import { describeLimit } from "../../src/messages/usage";
import type { OutboxEntry, ThreadView } from "../../src/messages/view";
import { Exact } from "../controls/Exact";
import { Icon, IconButton } from "../controls/Icon";
import { Note } from "../controls/Note";
import { act, run } from "../host";
import { show, view } from "../state";
import { Changes } from "../transcript/Changes";

const NEARLY_USED_PERCENT = 80;
const threadCommands = { review: "reviewChanges", undo: "undoThread", redo: "redoThread" } as const;

function Waiting({ entry: { id, text, chips, state, problem } }: { entry: OutboxEntry }) {
  const held = state === "held";
  const perform = (action: "send" | "edit" | "remove") => () => {
    act("outbox", { id, action });
    show("composer");
  };
  return (
    <li>
      <div class="shelf-line">
        <Icon name={held ? "warning" : "clock"} label={held ? "Not sent" : "Queued"} />
        <span class="clip" title={text}>
          {text || chips.map(({ label }) => label).join(", ")}
        </span>
        <IconButton
          icon={held ? "refresh" : "arrow-up"}
          label={held ? "Try again" : "Steer with it now"}
          onClick={perform("send")}
        />
        <IconButton icon="edit" label="Edit" onClick={perform("edit")} />
        <IconButton icon="close" label="Discard" onClick={perform("remove")} />
      </div>
      {problem && <p class="quiet">{problem}</p>}
    </li>
  );
}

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
      <IconButton
        icon="stop-circle"
        label={isAgent ? "Stop this sub-agent" : "End this command"}
        onClick={() => act("stopCommand", { id })}
      />
    </div>
  );
}

/** What is going on beside the turn, just above the composer. */
export function Shelf() {
  const waiting = view.outbox.value.filter(({ state }) => state !== "sending");
  const changes = view.changes.value;
  return (
    <div class="shelf">
      {view.limits.value.map(
        (limit) =>
          limit.usedPercent >= NEARLY_USED_PERCENT && <Note icon="dashboard">{describeLimit(limit)}</Note>,
      )}
      {view.context.value?.offerCompact && !view.turn.value && (
        <Note icon="fold">
          Replaced copies of context have piled up.{" "}
          <button class="link" onClick={() => run("compact")}>
            Compact
          </button>
        </Note>
      )}
      {changes && !view.turn.value && (
        <Changes
          changes={changes}
          scope="thread"
          onAction={(action, path) => run(threadCommands[action], path)}
        >
          {view.unreviewed.value && (
            <IconButton icon="check-all" label="Keep all" onClick={() => act("keepAll", {})} />
          )}
        </Changes>
      )}
      {view.background.value.map((work) => (
        <Background key={work.id} {...work} />
      ))}
      {waiting.length > 0 && (
        <ul aria-label="Queue">
          {waiting.map((entry) => (
            <Waiting key={entry.id} entry={entry} />
          ))}
        </ul>
      )}
    </div>
  );
}
