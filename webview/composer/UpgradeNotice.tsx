import { findModel, successorName, upgradeNote } from "../../src/messages/models";
import { Icon, IconButton } from "../controls/Icon";
import { act, hostNow } from "../host";
import { show, view } from "../state";

/** Says that the thread's model is on its way out, and offers its successor. */
export function UpgradeNotice() {
  const [models, options] = [view.models.value, view.options.value];
  const model = findModel(models, options.model);
  if (!model?.upgrade || view.unavailable.value) return null;
  const { upgrade } = model;
  const dated = upgrade.retiresAt !== undefined;
  // A date that is announced later is news again.
  const id = `${model.id} ${upgrade.retiresAt ?? "undated"}`;
  if (options.dismissedUpgrade === id) return null;
  const choose = (change: typeof options) => () => {
    act("setOptions", change);
    show("composer");
  };
  return (
    <div class="upgrade" role="status">
      <Icon name={dated ? "warning" : "info"} />
      <p>
        {model.label} {dated ? upgradeNote(models, upgrade, hostNow()) : "has a successor"}. {upgrade.remark}{" "}
        <button class="link" onClick={choose({ model: upgrade.to })}>
          Switch to {successorName(models, upgrade)}
        </button>
      </p>
      <IconButton icon="close" label="Keep this model" onClick={choose({ dismissedUpgrade: id })} />
    </div>
  );
}
