import { Icon } from "../controls/Icon";
import { act } from "../host";
import { view } from "../state";

const states = new Map([
  ["active", "Goal"],
  ["paused", "Goal paused"],
  ["blocked", "Goal blocked"],
  ["usageLimited", "Goal at a usage limit"],
  ["budgetLimited", "Goal out of tokens"],
]);

export function Goal() {
  const goal = view.goal.value;
  if (!goal || goal.status === "complete" || view.unavailable.value) return null;
  const resumable = goal.status !== "active" && goal.status !== "budgetLimited";
  return (
    <div class="goal" role="group" aria-label="Goal">
      <div class="shelf-line">
        <Icon name="target" />
        <span class="clip quiet">{states.get(goal.status) ?? "Goal"}</span>
        {resumable && (
          <button class="link" onClick={() => act("goal", { action: "resume" })}>
            Resume
          </button>
        )}
        <button class="link" onClick={() => act("goal", { action: "clear" })}>
          Clear
        </button>
      </div>
      <p title={goal.objective}>{goal.objective}</p>
    </div>
  );
}
