import { type CheckResult, isFailure, verdicts } from "../../src/messages/checks";
import { CheckIcon } from "../controls/CheckIcon";
import { Exact } from "../controls/Exact";
import { act, run } from "../host";
import { view } from "../state";

const reasons = {
  rounds: "Codex has used all its rounds.",
  unchanged: "Codex changed nothing, so it was not run again.",
};

/** How a check has ended. Only the latest result has its output, and can be acted on. */
export function TurnCheck({ result }: { result: CheckResult }) {
  const { command, status, exitCode, outdated, replaced, gaveUp, problem, turnId } = result;
  const latest = view.check.value?.latest;
  const isLatest = !!latest && latest.turnId === turnId;
  const canAct = isLatest && !view.turn.value && !view.unavailable.value;
  const isCurrent = !outdated && (status === "passed" || isFailure(result));
  const why = problem ?? (gaveUp && reasons[gaveUp]);
  return (
    <div class={`note check-result${outdated ? " outdated" : ""}`}>
      <CheckIcon result={result} />
      <div>
        <div class="links">
          <span class="verdict">
            <code>
              <Exact text={command} />
            </code>{" "}
            {verdicts[status]}
            {status === "failed" && ` with exit code\u00a0${exitCode ?? ""}`}
            {outdated && !replaced && " · out of date"}
          </span>
          {isLatest && status !== "unfinished" && (
            <button class="link" onClick={() => act("check", { action: "showOutput" })}>
              Output
            </button>
          )}
          {canAct && isFailure(result) && (
            <button
              class="link"
              title="Send it to Codex, and go on until it passes"
              onClick={() => act("check", { action: "fix" })}
            >
              Fix
            </button>
          )}
          {canAct && !isCurrent && (
            <button class="link" onClick={() => run("runCheck")}>
              Run again
            </button>
          )}
        </div>
        {why && <div class="verbatim">{why}</div>}
      </div>
    </div>
  );
}
