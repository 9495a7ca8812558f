import * as vscode from "vscode";
import { withConfigured } from "../../messages/models";
import type { Screen, ThreadView, View } from "../../messages/view";
import type { Session } from "../../session/session";
import { accessOptions, type Thread } from "../../threads";
import { folderName, type Sessions } from "../shared/sessions";
import { setting } from "../shared/settings";

/** What a panel shows of the window around its session. */
export interface Surroundings {
  sessions: Sessions;
  installer: { readonly progress: { fraction?: number } | undefined; onChange: vscode.Event<void> };
}

export function screenWithoutSession(): Screen {
  if (!vscode.workspace.isTrusted) return { kind: "untrusted" };
  return { kind: "noFolder" };
}

function screen({ installer }: Surroundings, { server: { status }, account }: Session): Screen {
  if (installer.progress) return { kind: "installing", ...installer.progress };
  switch (status.state) {
    case "missing":
      return {
        kind: "missing",
        title: setting("codexPath") ? "Codex is not where the setting says" : "Codex is not installed",
        reason: status.reason,
      };
    case "tooOld":
      return { kind: "missing", title: "Your Codex is too old", reason: status.reason };
    case "recovering":
      return { kind: "offline", reason: status.reason };
    case "failed":
      return {
        kind: "crashed",
        reason: status.reason,
        stderr: status.stderr,
        attached: setting("transport") === "attach",
      };
    default:
      return account.signIn ? { kind: "signedOut", signIn: account.signIn } : { kind: "chat" };
  }
}

export function sessionView(
  around: Surroundings,
  session: Session,
  thread: Thread,
): Omit<View, keyof ThreadView | "editorChip" | "movingTo" | "hasEarlier" | "hasLater"> {
  const { config } = thread.checkout;
  const { used, dismissedNotices } = session.record.value;
  return {
    ...around.sessions.automationOf(session).view(thread),
    screen: screen(around, session),
    folder: { name: folderName(session), showName: around.sessions.all.length > 1, firstUse: !used },
    notices: session.notices
      .under(config)
      .filter(({ text, blocking }) => blocking || !dismissedNotices.includes(text)),
    untrustedHooks: session.hooks.view,
    windowsSandbox: session.windowsSandbox.state,
    models: withConfigured(session.account.models, config.values?.model),
    accesses: accessOptions(config.rules),
    limits: session.account.limits,
    activity: session.threads.activity,
    followUp: setting("followUp"),
    worktreeOffer: session.worktreeOffers.to(thread),
  };
}
