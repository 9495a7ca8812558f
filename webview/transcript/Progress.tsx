import { useEffect, useState } from "preact/hooks";
import { Chips } from "../controls/Chips";
import { Icon, Spinner } from "../controls/Icon";
import { duration } from "../format";
import { hostNow, run } from "../host";
import { rows, view } from "../state";

const QUIET_MS = 30_000;
/** A model can think for long without a word. */
const QUIET_THOUGHT_MS = 120_000;
const IGNORED_STOP_MS = 5000;

/** Messages on their way, shown where they will stand. */
export function Sending() {
  return (
    <>
      {view.outbox.value
        .filter(
          ({ id, state }) =>
            state === "sending" && !rows.value.some((row) => row.kind === "user" && row.clientId === id),
        )
        .map(({ id, text, chips, steer }) => (
          <div key={id} class="row row-user">
            <div class="user pending">
              <p class="verbatim">{text}</p>
              <Chips chips={chips} />
              {steer && <p class="quiet">Codex reads this at its next step.</p>}
            </div>
          </div>
        ))}
    </>
  );
}

export function Working() {
  const turn = view.turn.value;
  const running = turn !== null;
  const [, tick] = useState(0);
  useEffect(() => {
    if (!running) return;
    const timer = setInterval(() => tick((count) => count + 1), 1000);
    return () => clearInterval(timer);
  }, [running]);

  if (!turn) return null;
  if (view.requests.value.length) {
    return (
      <div class="note working">
        <Icon name="bell" />
        <span>Waiting for you</span>
      </div>
    );
  }

  const quietMs = hostNow() - (turn.lastHeardAt ?? Infinity);
  const ignored = turn.stoppedAt !== undefined && hostNow() - turn.stoppedAt > IGNORED_STOP_MS;
  const last = rows.value.at(-1);
  const thinking = last?.kind === "reasoning" && last.status === "running";
  const quiet = quietMs > (thinking ? QUIET_THOUGHT_MS : QUIET_MS);
  const text = ignored
    ? "Codex has not stopped."
    : turn.stoppedAt
      ? "Stopping"
      : quiet
        ? `Quiet for ${duration(quietMs)}.`
        : thinking
          ? "Thinking"
          : "Working";
  return (
    <div class="note working">
      <Spinner />
      <span>
        {text}{" "}
        {(ignored || quiet) && (
          <button class="link" onClick={() => run("restartServer")}>
            Restart Codex
          </button>
        )}
      </span>
    </div>
  );
}
