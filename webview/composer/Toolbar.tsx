import { useComputed } from "@preact/signals";
import { describeLimit } from "../../src/messages/usage";
import { type Access, accessNames, effortName } from "../../src/messages/view";
import { plural } from "../../src/messages/words";
import { IconButton } from "../controls/Icon";
import { Dropdown } from "../controls/toolkit";
import { tokens } from "../format";
import { act, run } from "../host";
import { show, view } from "../state";
import { draft, submit } from "./draft";

function Pickers() {
  const options = view.options.value;
  const models = view.models.value;
  const model = options.model
    ? models.find(({ id }) => id === options.model)
    : models.find(({ isDefault }) => isDefault);
  // A model of another provider is not in Codex's list.
  const unlisted = options.model && !model ? [{ id: options.model, label: options.model }] : [];
  const autoIsFull = view.fullAccess.value && options.access === "auto";
  const accesses = Object.entries(accessNames).map(([value, { label, detail }]) => ({
    value: value as Access,
    label: value === "auto" && autoIsFull ? "Auto: full access" : label,
    detail,
  }));

  return (
    <div class="pickers">
      {(model ?? unlisted[0]) && (
        <Dropdown
          label="Model"
          value={options.model ?? model?.id ?? ""}
          options={[...unlisted, ...models].map(({ id, label }) => ({ value: id, label }))}
          onChange={(id) => act("setOptions", { model: id })}
        />
      )}
      {!!model?.efforts.length && (
        <Dropdown
          label="Effort"
          value={options.effort ?? model.defaultEffort}
          options={model.efforts.map((value) => ({ value, label: effortName(value) }))}
          onChange={(effort) => act("setOptions", { effort })}
        />
      )}
      <Dropdown
        label="Access"
        class="access"
        value={options.access ?? "auto"}
        options={accesses}
        onChange={(access) => act("setOptions", { access })}
      />
    </div>
  );
}

function ContextMeter() {
  const [context, window] = [view.context.value, view.window.value];
  const percent = window ? Math.round((100 * window.used) / window.size) : undefined;
  const details = [
    context && `${plural(context.sources, "context source")}, about ${tokens(context.tokens)} tokens to send`,
    window && `Context window: ${tokens(window.used)} of ${tokens(window.size)} tokens`,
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
    () => !view.closure.value && (/\S/.test(draft.value) || view.attachments.value.length > 0),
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
      <Pickers />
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
