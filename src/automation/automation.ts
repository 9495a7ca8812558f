import type { Clock } from "../base/clock";
import { Emitter } from "../base/emitter";
import type { AutomationView } from "../messages/view";
import type { Session } from "../session/session";
import type { Thread } from "../threads";
import { Checks } from "./checks/checks";
import { watchGoal } from "./goals/watch";
import type { AutomationHost, Needs } from "./needs";
import { Notifications } from "./notifications/notifications";
import { type Schedules, schedulesOf } from "./schedules";
import { Waking } from "./waking/waking";

/** The work of one session that goes on without the user. In a folder that has none, it starts nothing and sets no timer. */
export class Automation {
  readonly notifications: Notifications;
  readonly checks: Checks;
  readonly waking: Waking;
  readonly schedules: Schedules;
  /** Something that a panel or the list shows has changed. */
  readonly onChange;
  private readonly didChange: Emitter;

  /** Call it before the session opens a thread. */
  static async open(session: Session, host: AutomationHost, clock: Clock): Promise<Automation> {
    const automation = new Automation(session, host, clock);
    await automation.refresh();
    return automation;
  }

  private constructor(session: Session, host: AutomationHost, clock: Clock) {
    this.didChange = new Emitter(session.tasks);
    this.onChange = this.didChange.event;
    this.onChange(() => session.list.redraw());
    const needs: Needs = { session, host, clock, changed: this.didChange.fire };
    this.notifications = new Notifications(needs);
    this.checks = new Checks(needs);
    this.waking = new Waking(needs);
    this.schedules = schedulesOf(needs, this.checks, this.notifications);
    session.threads.onOpen(watchGoal);
  }

  /** Reads what is stored, which another window may have changed. */
  async refresh(): Promise<void> {
    await Promise.all([
      this.notifications.refresh(),
      this.checks.refresh(),
      this.waking.refresh(),
      this.schedules.refresh(),
    ]);
  }

  view(thread: Thread): AutomationView {
    return {
      check: this.checks.of(thread).view,
      wakes: this.waking.view(thread.key),
      undelivered: this.notifications.view,
    };
  }

  /** Call it before the session is disposed. */
  async dispose(): Promise<void> {
    // First, or a run would take the end of its check for a Stop.
    await this.schedules.dispose();
    this.checks.dispose();
    await this.waking.dispose();
    this.notifications.dispose();
    this.didChange.dispose();
  }
}
