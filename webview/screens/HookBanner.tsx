import { useState } from "preact/hooks";
import { Banner, type BannerProps } from "../controls/Banner";
import { Exact } from "../controls/Exact";
import { act } from "../host";
import { view } from "../state";

/** Shows one untrusted hook at a time, so that each is read before it is trusted. */
export function HookBanner() {
  const [skipped, setSkipped] = useState(0);
  const hooks = view.untrustedHooks.value;
  const index = skipped % hooks.length;
  const hook = hooks[index];
  if (!hook) return null;

  const { id, event, matcher, action, file, modified } = hook;
  const actions: BannerProps["actions"] = [
    ["Open File", () => act("hook", { id, action: "open" })],
    ["Trust", () => act("hook", { id, action: "trust" })],
  ];
  if (hooks.length > 1) actions.push([`Next (${index + 1} of ${hooks.length})`, () => setSkipped(index + 1)]);
  return (
    <Banner
      tone="warning"
      title={`Codex skips a ${modified ? "changed" : "new"} hook until you trust it`}
      actions={actions}
      onDismiss={() => act("dismissHooks", {})}
    >
      <p>
        <Exact text={`On ${event}${matcher ? ` of ${matcher}` : ""}, it runs this outside the sandbox:`} />
      </p>
      <pre class="output command whole">
        <Exact text={action} />
      </pre>
      <p class="quiet">
        <Exact text={file} />
      </p>
    </Banner>
  );
}
