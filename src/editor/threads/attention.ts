import * as vscode from "vscode";
import type { Activity } from "../../messages/view";
import { type Alert, headlines } from "../../session/alerts";
import { countActivities } from "../../session/list/statusText";
import type { Session } from "../../session/session";
import type { Thread } from "../../threads";
import type { Chats } from "../chat/chats";
import { showInfo } from "../shared/dialogs";
import { CLICK } from "../shared/doubleClicks";
import type { Place, Sessions } from "../shared/sessions";
import { setting } from "../shared/settings";
import { showWhileWaiting } from "./waitingNotice";

/** Laying out the status bar would compete with Codex just after Send. */
const SHOW_RUNNING_AFTER_MS = 200;

/** Most urgent first. */
const states: { activity: Activity; icon: string }[] = [
  { activity: "waiting", icon: "bell-dot" },
  { activity: "unfinished", icon: "warning" },
  { activity: "unread", icon: "check" },
  // Not a spinner, which would make the editor draw every frame for as long as a thread runs.
  { activity: "running", icon: "pulse" },
];

/** The threads in the most urgent state that any is in. */
export function mostUrgent(sessions: Sessions): ((typeof states)[number] & { places: Place[] }) | undefined {
  return states
    .map((state) => ({ ...state, places: placesIn(sessions, state.activity) }))
    .find(({ places }) => places.length);
}

function placesIn(sessions: Sessions, wanted: Activity): Place[] {
  return sessions.all.flatMap((session) =>
    Object.entries(session.threads.activity).flatMap(([key, activity]) =>
      activity === wanted ? { session, key } : [],
    ),
  );
}

/** Brings results back to a user who is looking elsewhere: a badge, the status bar and a notification. */
export class Attention implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem(
    "codexThreads.status",
    vscode.StatusBarAlignment.Right,
  );
  private readonly subscriptions: vscode.Disposable;
  /** The threads that have a notice that they are waiting. */
  private readonly noticed = new Set<Thread>();
  private shown = "";
  private showTimer: NodeJS.Timeout | undefined;

  constructor(
    private readonly sessions: Sessions,
    private readonly chats: Chats,
  ) {
    this.item.name = "Codex Threads";
    this.item.command = { title: "", command: "codexThreads.showWaitingThread", arguments: [CLICK] };
    this.item.tooltip = "Go to the thread";
    this.subscriptions = vscode.Disposable.from(
      this.item,
      chats.onChange(() => this.draw()),
      vscode.window.onDidChangeWindowState(() => this.draw()),
    );
    sessions.whileOpen((session) => session.threads.onAlert((alert) => this.notify(session, alert)));
  }

  dispose(): void {
    clearTimeout(this.showTimer);
    this.subscriptions.dispose();
  }

  private draw(): void {
    // In a browser, the window does not hear of a focus that comes back straight into a panel.
    const focused =
      vscode.window.state.focused || this.chats.all.some((chat) => chat.visible && chat.focused);
    for (const { threads } of this.sessions.all) threads.unseen.setFocused(focused);
    const enabled = setting("notifications");
    const urgent = enabled ? mostUrgent(this.sessions) : undefined;
    const onScreen = focused ? this.chats.all.map(({ thread }) => thread?.key) : [];
    const calling = (["waiting", "unfinished", "unread"] as const).flatMap((each) =>
      placesIn(this.sessions, each),
    );
    const value = enabled ? calling.filter(({ key }) => !onScreen.includes(key)).length : 0;
    const counts = countActivities(
      this.sessions.all.flatMap(({ threads }) => Object.values(threads.activity)),
    );
    const text = urgent ? `$(${urgent.icon}) Codex: ${counts}` : "";
    if (this.shown === text + String(value)) return;
    this.shown = text + String(value);

    this.chats.setBadge(value);
    this.item.text = text;
    this.item.backgroundColor =
      urgent?.activity === "waiting" ? new vscode.ThemeColor("statusBarItem.warningBackground") : undefined;
    clearTimeout(this.showTimer);
    if (!urgent) this.item.hide();
    else if (urgent.activity !== "running") this.item.show();
    else this.showTimer = setTimeout(() => this.item.show(), SHOW_RUNNING_AFTER_MS);
  }

  private async notify(session: Session, { thread, about }: Alert): Promise<void> {
    // A thread on screen says it itself when the user comes back.
    if (!setting("notifications") || thread.status.shown) return;
    const message = `${headlines[about]}: ${thread.status.title || "New thread"}`;
    if (about !== "request") {
      if (await showInfo(message, "Show")) await this.chats.goTo({ session, key: thread.key }, "composer");
    } else if (!this.noticed.has(thread)) {
      this.noticed.add(thread);
      await showWhileWaiting(thread, message);
      this.noticed.delete(thread);
    }
  }
}
