import {
  effortName,
  effortNote,
  findModel,
  type Model,
  upgradeNote,
  withConfigured,
} from "../../src/messages/models";
import { Icon } from "../controls/Icon";
import { Menu } from "../controls/Menu";
import { act, hostNow, run } from "../host";
import { view } from "../state";

function EffortPicker({ model }: { model: Model }) {
  const { effort = model.defaultEffort, fast } = view.options.value;
  const efforts = model.efforts.map((id) => ({
    label: effortName(id),
    note: effortNote(model, id),
    detail: model.effortDescriptions[id],
    selected: id === effort,
    run: () => act("setOptions", { effort: id }),
  }));
  const speed = {
    label: "Fast",
    note: "this thread only",
    detail: model.fast?.description,
    icon: "zap",
    checked: fast,
    run: () => act("setOptions", { fast: !fast }),
  };
  return (
    <Menu
      label="Reasoning"
      value={`${effortName(effort)} effort${fast ? ", Fast" : ""}`}
      hint={model.effortDescriptions[effort]}
      class="pill picker effort"
      side="above"
      align="start"
      headings={["Reasoning effort", "Speed"]}
      groups={[efforts, fast === undefined ? [] : [speed]]}
    >
      <span class="clip">
        {effortName(effort)}
        <span class="noun"> effort</span>
      </span>
      {fast && <Icon name="zap" />}
      {fast && <span class="caption"> Fast</span>}
      <Icon name="chevron-down" />
    </Menu>
  );
}

/** The thread's model, and beside it the effort and speed that the model offers. */
export function ModelPickers() {
  const options = view.options.value;
  const models = withConfigured(view.models.value, options.model);
  const model = findModel(models, options.model);
  if (!model) return null;
  const listed = models.map(({ id, label, description, isDefault, upgrade }) => ({
    label,
    note: upgrade ? upgradeNote(models, upgrade, hostNow()) : isDefault ? "default" : undefined,
    detail: description,
    selected: id === model.id,
    run: () => act("setOptions", { model: id }),
  }));
  const other = { label: "Other…", note: "type an id", icon: "blank", run: () => run("pickModel") };
  // What most models' names start with is the first thing to go in a narrow panel.
  const family = model.label.startsWith("GPT-") ? "GPT-" : "";
  const hasMore = model.efforts.length > 0;
  return (
    <>
      <Menu
        label="Model"
        value={model.label}
        hint={model.description}
        class="pill picker model"
        side="above"
        align="start"
        headings={["Model"]}
        groups={[listed, [other]]}
      >
        <span class="clip">
          <span class="family">{family}</span>
          {model.label.slice(family.length)}
        </span>
        {!hasMore && <Icon name="chevron-down" />}
      </Menu>
      {hasMore && <EffortPicker model={model} />}
    </>
  );
}
