import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { type GoalView, writeBudget } from "../../src/messages/goal";
import { Icon, IconButton } from "../controls/Icon";
import { onKeys } from "../controls/keys";
import { Button } from "../controls/toolkit";
import { useElapsed } from "../controls/useElapsed";
import { roughDuration, tokens } from "../format";
import { act, attempt } from "../host";
import { failure, show, view } from "../state";

const states = new Map([
  ["active", { icon: "target", label: "Goal" }],
  ["paused", { icon: "target", label: "Goal paused" }],
  ["complete", { icon: "pass", label: "Goal met" }],
  ["blocked", { icon: "warning", label: "Goal blocked" }],
  ["usageLimited", { icon: "warning", label: "Goal paused" }],
  ["budgetLimited", { icon: "warning", label: "Goal out of tokens" }],
]);

function Usage({ goal }: { goal: GoalView }) {
  const { timeUsedMs, countedAt, tokensUsed, tokenBudget } = goal;
  const time = timeUsedMs + (useElapsed(countedAt) ?? 0);
  return (
    <p class="goal-usage quiet">
      {roughDuration(time)} · {tokens(tokensUsed)}
      {tokenBudget !== null && ` of ${writeBudget(tokenBudget)}`} tokens
    </p>
  );
}

function Editor({ goal, onClose }: { goal: GoalView; onClose: () => void }) {
  const [objective, setObjective] = useState(goal.objective);
  const [budget, setBudget] = useState(writeBudget(goal.tokenBudget));
  const [objectiveInput, budgetInput] = [useRef<HTMLTextAreaElement>(null), useRef<HTMLInputElement>(null)];
  useLayoutEffect(() => {
    const input = goal.status === "budgetLimited" ? budgetInput : objectiveInput;
    input.current?.focus();
  }, []);

  const close = () => {
    onClose();
    show("composer");
  };
  const save = () => {
    failure.value = undefined;
    void attempt("editGoal", { objective, budget }).then(({ failed }) => failed || close());
  };
  const keys = onKeys({ Enter: ({ shiftKey }) => !shiftKey && save(), Escape: close });
  return (
    <div class="queue-editor">
      <div class="composer">
        <textarea
          ref={objectiveInput}
          aria-label="Objective"
          value={objective}
          onInput={({ currentTarget }) => setObjective(currentTarget.value)}
          onKeyDown={keys}
        />
      </div>
      <label>
        Budget
        <input
          aria-label="Budget in tokens"
          ref={budgetInput}
          type="text"
          placeholder="No limit"
          value={budget}
          onInput={({ currentTarget }) => setBudget(currentTarget.value)}
          onKeyDown={keys}
        />
        <span class="clip quiet">{tokens(goal.tokensUsed)} used</span>
      </label>
      <div class="buttons">
        <Button primary onClick={save}>
          Save
        </Button>
        <Button onClick={close}>Cancel</Button>
      </div>
    </div>
  );
}

function Bar({ goal }: { goal: GoalView }) {
  const [editing, setEditing] = useState(false);
  const { status, objective, reason } = goal;
  const { icon, label } = states.get(status) ?? { icon: "target", label: "Goal" };
  const [isActive, isMet, isSpent] = ["active", "complete", "budgetLimited"].map((each) => each === status);
  const perform = (action: "pause" | "resume" | "clear") => () => {
    act("goal", { action });
    show("composer");
  };
  return (
    <div class="goal" role="group" aria-label="Goal">
      <div class="shelf-line">
        <Icon name={reason ? "warning" : icon} />
        <strong class="clip" role="status">
          {label}
        </strong>
        {!isMet && !isSpent && (
          <button class="link" onClick={perform(isActive ? "pause" : "resume")}>
            {isActive ? "Pause" : "Resume"}
          </button>
        )}
        {!isMet && <IconButton icon="edit" label="Edit the goal" onClick={() => setEditing(true)} />}
        <IconButton icon="close" label="Clear the goal" onClick={perform("clear")} />
      </div>
      {editing ? (
        <Editor goal={goal} onClose={() => setEditing(false)} />
      ) : (
        <>
          <p class="goal-objective" title={objective}>
            {objective}
          </p>
          <Usage goal={goal} />
          {reason && <p class="quiet">{reason}</p>}
          {status === "usageLimited" && <p class="quiet">It has met a usage limit.</p>}
          {isSpent && <p class="quiet">To go on, choose Edit and raise the budget.</p>}
        </>
      )}
    </div>
  );
}

export function Goal() {
  const goal = view.goal.value;
  return goal && !view.unavailable.value ? <Bar key={view.key.value} goal={goal} /> : null;
}
