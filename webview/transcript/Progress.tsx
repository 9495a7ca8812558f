import { Chips } from "../controls/Chips";
import { Icon, Spinner } from "../controls/Icon";
import { useElapsed } from "../controls/useElapsed";
import { run } from "../host";
import { UserText } from "../markdown/UserText";
import { rows, view } from "../state";

const IGNORED_STOP_MS = 5000;

/** Messages that are being sent, shown where they will appear in the transcript. */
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
              <UserText text={text} />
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
  const stoppingFor = useElapsed(turn?.stoppedAt) ?? 0;

  if (!turn) return null;
  const { setup, task } = view.worktree.value ?? {};
  const isAsking = view.requests.value.length > 0 || (setup && setup.step !== "running");
  if (isAsking && !turn.unanswered) {
    return (
      <div class="note working">
        <Icon name="bell" />
        <span>Waiting for you</span>
      </div>
    );
  }

  const ignored = stoppingFor > IGNORED_STOP_MS;
  const trouble = ignored ? "Codex has not stopped." : turn.unanswered && "Codex is not answering.";
  const last = rows.value.at(-1);
  const thinking = last?.kind === "reasoning" && last.status === "running";
  const writing = last?.kind === "agent" && last.status === "running";
  const waiting = setup ? "Waiting for the setup" : task && "Waiting for the worktree";
  const doing = waiting ?? (thinking ? "Thinking" : writing ? "Writing" : "Working");
  const text = trouble || (turn.stoppedAt ? "Stopping" : doing);
  return (
    <div class="note working">
      {/* A growing reply shows progress by itself, and a spinner would make the browser draw every frame. */}
      {text === "Writing" ? <Icon name="ellipsis" /> : <Spinner />}
      <span>
        {text}{" "}
        {trouble && (
          <button class="link" onClick={() => run("restartServer")}>
            Restart Codex
          </button>
        )}
      </span>
    </div>
  );
}
