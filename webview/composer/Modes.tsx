import { Icon } from "../controls/Icon";
import { act } from "../host";
import { show, view } from "../state";

/** The modes that must not be overlooked, above the text, where no width takes their names away. */
export function Modes() {
  const [{ plan }, fullAccess] = [view.options.value, view.fullAccess.value];
  if (!plan && !fullAccess) return null;
  const leavePlanMode = () => {
    act("setOptions", { plan: false });
    show("composer");
  };
  return (
    <div class="modes">
      {plan && (
        <button
          class="pill picker"
          aria-pressed
          title="Codex explores and proposes before it changes anything. Click to leave plan mode"
          onClick={leavePlanMode}
        >
          <Icon name="checklist" />
          Plan mode
          <Icon name="close" />
        </button>
      )}
      {fullAccess && (
        <strong class="picker">
          <Icon name="warning" />
          Full access
        </strong>
      )}
    </div>
  );
}
