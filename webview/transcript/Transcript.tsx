import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { MAX_ROWS } from "../../src/messages/limits";
import type { Row } from "../../src/messages/rows";
import { IconButton, Spinner } from "../controls/Icon";
import { Welcome } from "../screens/Welcome";
import { rows, view } from "../state";
import { StepsRow } from "./Checklist";
import { groupLooks } from "./looks";
import { AgentRow, NoteRow, PlanRow, ReasoningRow, UserRow } from "./MessageRows";
import { Sending, Working } from "./Progress";
import { ReviewRow } from "./ReviewRow";
import { TurnRow } from "./TurnRow";
import { useScroll } from "./useScroll";
import { CommandRow, FileChangeRow, FoldRow, LooksRow, ToolRow } from "./WorkRows";

/** `latest` rows come after the user's last message, and are the only ones to offer a next step. */
function draw(row: Row, latest: boolean): ComponentChildren {
  switch (row.kind) {
    case "user":
      return <UserRow row={row} />;
    case "agent":
      return <AgentRow row={row} latest={latest} />;
    case "reasoning":
      return <ReasoningRow row={row} />;
    case "plan":
      return <PlanRow row={row} latest={latest} />;
    case "steps":
      return <StepsRow row={row} />;
    case "command":
      return <CommandRow row={row} />;
    case "fileChange":
      return <FileChangeRow row={row} />;
    case "tool":
      return <ToolRow row={row} />;
    case "review":
      return <ReviewRow row={row} />;
    case "note":
      return <NoteRow row={row} />;
    case "fold":
      return <FoldRow row={row} />;
    case "turn":
      return <TurnRow row={row} latest={latest} />;
  }
}

function classOf(row: Row): string {
  const commentary = row.kind === "agent" && (row.inFold ?? (row.phase === "commentary" && !row.questions));
  return `row row-${row.kind}${row.inFold ? " in-fold" : ""}${commentary ? " commentary" : ""}`;
}

function Entry({ row, latest }: { row: Row; latest: boolean }) {
  return useMemo(
    () => (
      <div class={classOf(row)} data-row={row.id}>
        {draw(row, latest)}
      </div>
    ),
    [row, latest],
  );
}

function Rows() {
  const all = rows.value;
  const latest = new Set(
    view.hasLater.value ? [] : all.slice(all.findLastIndex(({ kind }) => kind === "user") + 1),
  );
  return (
    <>
      {groupLooks(all).map((entry) =>
        Array.isArray(entry) ? (
          <div key={entry[0].id} class={classOf(entry[0])} data-row={entry[0].id}>
            <LooksRow looks={entry} />
          </div>
        ) : (
          <Entry key={entry.id} row={entry} latest={latest.has(entry)} />
        ),
      )}
    </>
  );
}

export function Transcript() {
  const { scroller, following, jumpToEnd } = useScroll();
  const empty = !rows.value.length && !view.outbox.value.length && !view.turn.value;
  return (
    <div class="transcript-frame">
      <div class="transcript" role="log" aria-label="Transcript" aria-live="off" tabIndex={0} ref={scroller}>
        <div class="column">
          {((view.hasEarlier.value && rows.value.length < MAX_ROWS) ||
            (empty && view.started.value && view.loading.value)) && (
            <div class="more">
              <Spinner label="Loading" />
            </div>
          )}
          {empty && !view.started.value && <Welcome />}
          <Rows />
          {!view.hasLater.value && [<Sending />, <Working />]}
        </div>
      </div>
      {!following && (
        <div class="jump">
          <IconButton icon="arrow-down" label="Jump to the latest" onClick={jumpToEnd} />
        </div>
      )}
    </div>
  );
}
