import { isAlive } from "../../changes";
import type { Checks } from "../checks/checks";
import type { Needs } from "../needs";
import type { Notifications } from "../notifications/notifications";
import { ThreadRunner } from "./runner";
import { Schedules } from "./schedules";
import { failureNews } from "./words";

export type { Schedules };

/** A session's schedules, each run of which is a thread of that session. */
export function schedulesOf(
  { session, clock, changed }: Needs,
  checks: Checks,
  notifications: Notifications,
): Schedules {
  const { store, tasks, threads } = session;
  const { presence } = session.checkout.changes;
  const runner = new ThreadRunner(session, checks);
  const schedules = new Schedules({ store, clock, tasks, runner, presence, isAlive, changed });
  threads.onDelete((key) => tasks.add(schedules.forgetThread(key)));
  schedules.onFailure(({ schedule }) =>
    notifications.post({ title: schedule.plan.name ?? "Unnamed schedule", state: failureNews(schedule) }),
  );
  return schedules;
}
