import { verdicts } from "../../src/messages/checks";
import { Exact } from "../controls/Exact";
import { Icon, IconButton, Spinner } from "../controls/Icon";
import { useElapsed } from "../controls/useElapsed";
import { roughDuration } from "../format";
import { run } from "../host";
import { view } from "../state";
import { Tail } from "../transcript/Output";
import { TurnCheck } from "../transcript/TurnCheck";

/** The thread's check, and its output while it runs. */
export function Check() {
  const check = view.check.value;
  const elapsed = useElapsed(check?.running?.startedAt);
  if (!check || view.unavailable.value) return null;
  const { command, running, latest } = check;
  const state = latest && (latest.outdated ? "out of date" : verdicts[latest.status]);
  return (
    <div class="check" role="group" aria-label="Check">
      <div class="shelf-line">
        {running ? (
          <Spinner label="Checking" />
        ) : (
          <Icon name="beaker" label="Runs after each turn that changes files" />
        )}
        <code class="clip" title={command}>
          <Exact text={command} />
        </code>
        <span class="quiet state">{elapsed === undefined ? state : roughDuration(elapsed)}</span>
        <IconButton icon="play" label="Run the check" disabled={!!running} onClick={() => run("runCheck")} />
        <IconButton icon="edit" label="Edit the check" onClick={() => run("setCheck")} />
        <IconButton icon="close" label="Clear the check" onClick={() => run("clearCheck")} />
      </div>
      {running && <Tail text={running.output} lines={3} />}
      {latest && !latest.turnId && <TurnCheck result={latest} />}
    </div>
  );
}
