import type { Clock } from "../base/clock";
import type { Session } from "../session/session";

/** All that automation needs from the editor around it. */
export interface AutomationHost {
  notificationAddress(): PromiseLike<string | undefined>;
  checkSettings(folder: string): { rounds: number; timeLimitMs: number };
}

/** What each part of automation is built from. */
export interface Needs {
  session: Session;
  clock: Clock;
  host: AutomationHost;
  /** Something that a panel or the list shows has changed. */
  changed: () => void;
}
