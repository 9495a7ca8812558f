import { computed, useComputed } from "@preact/signals";
import { Icon } from "../controls/Icon";
import { run } from "../host";
import { show, view } from "../state";
import { AccessPicker } from "./AccessPicker";
import { AddMenu } from "./AddMenu";
import { ContextMeter } from "./ContextMeter";
import { draft, submit } from "./draft";
import { ModelPickers } from "./ModelPickers";
import { useOneRow } from "./useOneRow";

export const canStop = computed(() => !!(view.turn.value ?? view.check.value?.running));

/** While a turn or a check runs, Stop has Send's place until there is something to send. */
function SendAndStop({ running }: { running: boolean }) {
  const ready = useComputed(
    () => !view.unavailable.value && (/\S/.test(draft.value) || view.attachments.value.length > 0),
  ).value;
  const steers = view.followUp.value === "steer";
  const send = () => {
    void submit(steers);
    show("composer");
  };
  const stop = () => {
    run("stop");
    show("composer");
  };
  const hint = !running ? "Send" : steers ? "Send into this turn" : "Send after this turn";
  return (
    <>
      {canStop.value && (
        <button key="stop" class="submit stop" aria-label="Stop" title="Stop (Escape)" onClick={stop}>
          <span class="square" />
          <span class="caption">Stop</span>
        </button>
      )}
      {(ready || !canStop.value) && (
        <button
          key="send"
          class="submit"
          aria-label="Send"
          title={`${hint} (Enter)`}
          disabled={!ready}
          onClick={send}
        >
          <Icon name="arrow-up" />
          <span class="caption">Send</span>
        </button>
      )}
    </>
  );
}

export function Toolbar({ running }: { running: boolean }) {
  return (
    <div class="toolbar" ref={useOneRow()}>
      <AddMenu />
      <ModelPickers />
      <AccessPicker />
      <ContextMeter />
      <SendAndStop running={running} />
    </div>
  );
}
