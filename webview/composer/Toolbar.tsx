import { useComputed } from "@preact/signals";
import { accessOption } from "../../src/messages/access";
import { effortName, withConfigured } from "../../src/messages/models";
import { describeLimit } from "../../src/messages/usage";
import { plural } from "../../src/messages/words";
import { IconButton } from "../controls/Icon";
import { Dropdown } from "../controls/toolkit";
import { tokens } from "../format";
import { act, run } from "../host";
import { show, view } from "../state";
import { draft, submit } from "./draft";

/** Cannot clash with a model's id, which never has a space. */
const OTHER_MODEL = "other model";

function ModelPicker() {
  const options = view.options.value;
  const models = withConfigured(view.models.value, options.model);
  const model = models.find(({ id, isDefault }) => (options.model ? id === options.model : isDefault));
  if (!model) return null;
  return (
    <>
      <Dropdown
        label="Model"
        value={model.id}
        options={[
          ...models.map(({ id, label }) => ({ value: id, label })),
          { value: OTHER_MODEL, label: "Other…" },
        ]}
        onChange={(id) => (id === OTHER_MODEL ? run("pickModel") : act("setOptions", { model: id }))}
      />
      {model.efforts.length > 0 && (
        <Dropdown
          label="Effort"
          value={options.effort ?? model.defaultEffort}
          options={model.efforts.map((value) => ({ value, label: effortName(value) }))}
          onChange={(effort) => act("setOptions", { effort })}
        />
      )}
    </>
  );
}

function AccessPicker() {
  const { access = "auto", permissions } = view.options.value;
  const current = accessOption({ access, permissions });
  const offered = view.accesses.value;
  const ruledOut = offered.some(({ id }) => id === current.id)
    ? []
    : [{ ...current, label: `${current.label} (not allowed)` }];
  const autoIsFull = view.fullAccess.value && current.id === "auto";
  const choose = (chosen: string) => {
    const option = offered.find(({ id }) => id === chosen);
    if (option) act("setOptions", { access: option.access, permissions: option.permissions });
  };
  return (
    <Dropdown
      label="Access"
      class="access"
      value={current.id}
      options={[...ruledOut, ...offered].map(({ id, label, detail }) => ({
        value: id,
        label: id === "auto" && autoIsFull ? "Auto: full access" : label,
        detail,
      }))}
      onChange={choose}
    />
  );
}

function ContextMeter() {
  const [context, usage] = [view.context.value, view.contextUsage.value];
  const percent = usage ? Math.round((100 * usage.used) / usage.size) : undefined;
  const details = [
    context && `${plural(context.sources, "context source")}, about ${tokens(context.tokens)} tokens to send`,
    usage && `Context window: ${tokens(usage.used)} of ${tokens(usage.size)} tokens`,
    ...view.limits.value.map(describeLimit),
  ];
  return (
    <button class="pill meter" title={details.filter(Boolean).join("\n")} onClick={() => show("inspector")}>
      <span class="clip">
        Context{!!context?.sources && ` ${context.sources}`}
        {!!context?.tokens && ` · +${tokens(context.tokens)} tok`}
        {percent !== undefined && ` · ${percent}%`}
      </span>
    </button>
  );
}

function SendButton() {
  const ready = useComputed(
    () => !view.unavailable.value && (/\S/.test(draft.value) || view.attachments.value.length > 0),
  );
  const send = () => {
    void submit(view.followUp.value === "steer");
    show("composer");
  };
  return <IconButton icon="send" label="Send" hint="Send (Enter)" disabled={!ready.value} onClick={send} />;
}

export function Toolbar({ running }: { running: boolean }) {
  const stop = () => {
    run("stop");
    show("composer");
  };
  return (
    <div class="toolbar">
      <div class="pickers">
        <ModelPicker />
        <AccessPicker />
      </div>
      <div class="send-group">
        <button
          class="pill"
          aria-pressed={view.options.value.plan ?? false}
          title="Plan mode: Codex explores and proposes before it changes anything"
          onClick={() => run("togglePlanMode")}
        >
          Plan
        </button>
        <ContextMeter />
        <IconButton icon="attach" label="Attach an image" onClick={() => run("attachImage")} />
        {running && <IconButton icon="stop-circle" label="Stop" hint="Stop (Escape)" onClick={stop} />}
        <SendButton />
      </div>
    </div>
  );
}
