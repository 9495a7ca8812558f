import type { PanelCommand } from "../../src/messages/actions";
import type { Notice, Unavailable } from "../../src/messages/view";
import { Banner, type BannerProps } from "../controls/Banner";
import { act, run } from "../host";
import { covered, failure, show, view } from "../state";
import { WorktreeBanners } from "../worktree/WorktreeBanners";
import { HookBanner } from "./HookBanner";
import { Undelivered } from "./Undelivered";

const action = (label: string, command: PanelCommand): [string, () => void] => [label, () => run(command)];
const restart = action("Restart", "restartServer");

const openSettings = action("Open Settings", "openSettings");
const stopped = {
  title: "Codex has stopped",
  actions: [restart, action("Show Log", "showLog"), openSettings],
};
const notAttached = {
  title: "Cannot connect to your Codex server",
  actions: [action("Retry", "restartServer"), action("Set Token", "setServerToken"), openSettings],
};

const unreadable: Record<NonNullable<Notice["cause"]>, Pick<BannerProps, "title" | "actions">> = {
  configFile: {
    title: "Codex cannot read its config, so nothing is sent",
    actions: [action("Open Config", "openConfig"), restart],
  },
  cloudConfig: {
    title: "Codex cannot load your organisation's settings, so nothing is sent",
    actions: [action("Retry", "restartServer"), action("Sign In", "signIn")],
  },
};

function SandboxBanner() {
  const state = view.windowsSandbox.value;
  if (state === "ready" || view.fullAccess.value) return null;
  if (state === "settingUp") return <Banner tone="info" title="Setting up the sandbox" />;
  const setUp = (mode: "elevated" | "unelevated") => () => act("setUpSandbox", { mode });
  return (
    <Banner
      tone="warning"
      title="Codex has no sandbox on this computer yet"
      actions={[
        ["Set Up", setUp("elevated")],
        ["Set Up Without Admin Rights", setUp("unelevated")],
      ]}
    >
      <p>Until it has one, it asks before nearly every command and change.</p>
    </Banner>
  );
}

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
        <Banner tone="error" {...(screen.attached ? notAttached : stopped)}>
          <p>{screen.reason}</p>
          {screen.stderr && (
            <pre class="output" tabIndex={0}>
              {screen.stderr}
            </pre>
          )}
        </Banner>
      )}
      <SandboxBanner />
      <HookBanner />
      <Undelivered />
      {!covered.value && <WorktreeBanners />}
      {view.notices.value.map(({ text, blocking, cause }) =>
        blocking ? (
          <Banner tone="error" {...unreadable[cause ?? "configFile"]}>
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

const remedies: Record<Unavailable["cause"], Pick<BannerProps, "title" | "actions">> = {
  elsewhere: { title: "This thread is open elsewhere", actions: [retry, action("Fork", "forkThread")] },
  archived: { title: "This thread is archived", actions: [action("Restore", "restoreThread")] },
  gone: { title: "Codex no longer has this thread", actions: [continueFresh] },
  failed: { title: "This thread cannot be resumed", actions: [retry, continueFresh] },
};

export function UnavailableBanner() {
  const unavailable = view.unavailable.value;
  if (!unavailable) return null;
  return (
    <Banner tone="info" {...remedies[unavailable.cause]}>
      <p>{unavailable.detail}</p>
    </Banner>
  );
}
