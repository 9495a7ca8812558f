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
  if (!goal || goal.status === "complete" || view.closure.value) return null;
  const resumable = goal.status !== "active" && goal.status !== "budgetLimited";
  return (
    <div class="shelf-line goal" role="group" aria-label="Goal">
      <Icon name="target" />
      <span class="clip" title={goal.objective}>
        <span class="quiet">{states.get(goal.status) ?? "Goal"}:</span> {goal.objective}
      </span>
      {resumable && (
        <button class="link" onClick={() => act("goal", { action: "resume" })}>
          Resume
        </button>
      )}
      <button class="link" onClick={() => act("goal", { action: "clear" })}>
        Clear
      </button>
    </div>
  );
}
