import type { ComponentChildren } from "preact";
import type { PanelCommand } from "../../src/messages/actions";
import type { Closure } from "../../src/messages/view";
import { Icon, IconButton } from "../controls/Icon";
import { Button } from "../controls/toolkit";
import { act, run } from "../host";
import { covered, failure, show, view } from "../state";

interface BannerProps {
  tone: "info" | "warning" | "error";
  title?: string;
  /** The first is the one next step. */
  actions?: [label: string, run: () => void][];
  onDismiss?: () => void;
  children?: ComponentChildren;
}

export function Banner({ tone, title, actions = [], onDismiss, children }: BannerProps) {
  return (
    <div class={`banner ${tone}`}>
      <Icon name={tone} />
      <div class="banner-body">
        {title && <strong>{title}</strong>}
        {children}
        {actions.length > 0 && (
          <div class="buttons">
            {actions.map(([label, onClick], index) => (
              <Button primary={index === 0} onClick={onClick}>
                {label}
              </Button>
            ))}
          </div>
        )}
      </div>
      {onDismiss && <IconButton icon="close" label="Dismiss" onClick={onDismiss} />}
    </div>
  );
}

const action = (label: string, command: PanelCommand): [string, () => void] => [label, () => run(command)];
const restart = action("Restart", "restartServer");

export function Banners() {
  const screen = view.screen.value;
  return (
    <div class="banners" role="alert">
      {covered.value && view.requests.value.length > 0 && (
        <Banner tone="info" title="Codex is waiting for you" actions={[["Show", () => show("request")]]} />
      )}
      {screen.kind === "offline" && (
        <Banner tone="warning" title="Reconnecting to Codex">
          <p>{screen.reason}</p>
        </Banner>
      )}
      {screen.kind === "crashed" && (
        <Banner tone="error" title="Codex has stopped" actions={[restart, action("Show Log", "showLog")]}>
          <p>{screen.reason}</p>
          {screen.stderr && (
            <pre class="output" tabIndex={0}>
              {screen.stderr}
            </pre>
          )}
        </Banner>
      )}
      {view.notices.value.map(({ text, blocking }) =>
        blocking ? (
          <Banner
            tone="error"
            title="Codex cannot read its config, so nothing is sent"
            actions={[action("Open Config", "openConfig"), restart]}
          >
            <p>{text}</p>
          </Banner>
        ) : (
          <Banner tone="warning" onDismiss={() => act("dismissNotice", { text })}>
            <p>{text}</p>
          </Banner>
        ),
      )}
      {failure.value && (
        <Banner tone="error" onDismiss={() => (failure.value = undefined)}>
          <p>{failure.value}</p>
        </Banner>
      )}
    </div>
  );
}

const retry = action("Retry", "reopenThread");
const continueFresh = action("Continue in a Fresh Thread", "continueInFreshThread");

const closures: Record<Closure["cause"], Pick<BannerProps, "title" | "actions">> = {
  elsewhere: { title: "This thread is open elsewhere", actions: [retry, action("Fork", "forkThread")] },
  archived: { title: "This thread is archived", actions: [action("Restore", "restoreThread")] },
  gone: { title: "Codex no longer has this thread", actions: [continueFresh] },
  failed: { title: "This thread cannot be resumed", actions: [retry, continueFresh] },
};

export function ClosureBanner() {
  const closure = view.closure.value;
  if (!closure) return null;
  return (
    <Banner tone="info" {...closures[closure.cause]}>
      <p>{closure.detail}</p>
    </Banner>
  );
}
