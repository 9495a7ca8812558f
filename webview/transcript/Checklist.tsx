import type { RowOf, Step } from "../../src/messages/rows";
import { Disclosure } from "../controls/Disclosure";
import { Icon } from "../controls/Icon";
import { WithCode } from "../markdown/UserText";
import { view } from "../state";

const stepIcons: Record<string, [icon: string, label: string]> = {
  completed: ["pass", "Done"],
  inProgress: ["arrow-circle-right", "In progress"],
};

function Steps({ steps }: { steps: Step[] }) {
  return (
    <ul class="steps">
      {steps.map(({ text, status }) => {
        const [icon, label] = stepIcons[status] ?? ["circle-large", "To do"];
        return (
          <li class={status === "inProgress" ? "step current" : "step"}>
            <Icon name={icon} label={label} />
            <span>
              <WithCode text={text} />
            </span>
          </li>
        );
      })}
    </ul>
  );
}

export function StepsRow({ row: { text, steps } }: { row: RowOf<"steps"> }) {
  const done = steps.filter(({ status }) => status === "completed").length;
  return (
    <Disclosure
      icon="tasklist"
      open
      summary={<span class="clip">{`Checklist · ${done} of ${steps.length} done`}</span>}
    >
      {() => (
        <>
          {text && (
            <p class="quiet">
              <WithCode text={text} />
            </p>
          )}
          <Steps steps={steps} />
        </>
      )}
    </Disclosure>
  );
}

/** The step that the running turn is at. It stays above the composer, however far the checklist has scrolled away. */
export function CurrentStep() {
  const steps = view.steps.value;
  const current =
    steps.find(({ status }) => status === "inProgress") ?? steps.find(({ status }) => status !== "completed");
  if (!current) return null;
  const summary = (
    <>
      <span>{`${steps.indexOf(current) + 1} of ${steps.length}`}</span>
      <span class="clip current" title={current.text}>
        <WithCode text={current.text} />
      </span>
    </>
  );
  return (
    <div class="current-step" role="group" aria-label="Current step">
      <Disclosure icon="tasklist" summary={summary}>
        {() => <Steps steps={steps} />}
      </Disclosure>
    </div>
  );
}
