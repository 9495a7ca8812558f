import { openRun } from "../../../automation/schedules/rules";
import { failureNews, ONLY_WHILE_OPEN, stateText, titleOf } from "../../../automation/schedules/words";
import type { Session } from "../../../session/session";
import type { Chats } from "../../chat/chats";
import type { Feature, Target } from "../../chat/feature";
import { confirm, showInfo, showWarning } from "../../shared/dialogs";
import { CLICK, isSecondClick } from "../../shared/doubleClicks";
import { SchedulePlace, showSchedule } from "../../shared/schedules";
import { folderName, type Sessions } from "../../shared/sessions";
import { setting } from "../../shared/settings";
import { firstPlan, readOffer, runWizard } from "./wizard";

/** Making a schedule, and the commands on its line in the Threads view. */
export function schedulesFeature(sessions: Sessions, chats: Chats) {
  /** The message of a wizard that was left, which the next one begins with. */
  let unscheduled = "";
  const titled = (title: string, session: Session) =>
    sessions.all.length > 1 ? `${title} in ${folderName(session)}` : title;

  // Resume takes Pause's place, so the second click of a double click would undo the first.
  const onSchedule = (act: (place: SchedulePlace) => unknown) => (line: unknown) => {
    const place = SchedulePlace.of(line);
    return place && !isSecondClick(CLICK) && act(place);
  };

  async function runNow({ schedules, id }: SchedulePlace): Promise<void> {
    if (await schedules.runNow(id)) return;
    const open = schedules.all[id] && openRun(schedules.all[id]);
    if (!open) return;
    const state = open.outcome === "waiting" ? "is waiting for you" : "is still going";
    void showInfo(`The last run ${state}, and runs do not overlap. Let it end, or stop it.`);
  }

  async function scheduleMessage({ session, thread }: Target): Promise<void> {
    const { schedules, checks } = sessions.automationOf(session);
    const offer = await readOffer(session, thread.draft.text);
    const start = { ...firstPlan(thread, checks.commandOf(thread.key), offer), text: unscheduled };
    const { plan, isConfirmed } = await runWizard(
      titled("Schedule a Message", session),
      "Schedule It",
      start,
      offer,
    );
    unscheduled = plan.text;
    if (!isConfirmed) return;
    const place = new SchedulePlace(session, schedules, await schedules.create(plan));
    unscheduled = "";
    const next = place.schedule ? ` ${stateText(place.schedule, Date.now())}.` : "";
    void showInfo(`Scheduled. ${ONLY_WHILE_OPEN} After a gap, it catches up once.${next}`, "Run Now").then(
      (answer) => answer && session.tasks.add(runNow(place)),
    );
    await showSchedule(place);
  }

  sessions.whileOpen((session) => {
    const { schedules } = sessions.automationOf(session);
    return schedules.onFailure(async ({ id, schedule }) => {
      if (!setting("notifications")) return;
      const reason = schedule.runs.findLast(({ outcome }) => outcome === "failed")?.detail ?? "";
      if (await showWarning(`${failureNews(schedule)}: “${titleOf(schedule.plan)}”. ${reason}`, "Show")) {
        await showSchedule(new SchedulePlace(session, schedules, id));
      }
    });
  });

  return {
    actions: {},
    threadCommands: { scheduleMessage },
    globalCommands: {
      "schedule.runNow": onSchedule(runNow),
      "schedule.pause": onSchedule(({ schedules, id }) => schedules.pause(id)),
      "schedule.resume": onSchedule(({ schedules, id }) => schedules.resume(id)),
      "schedule.edit": onSchedule(async ({ session, schedules, id, schedule }) => {
        if (!schedule) return;
        const offer = await readOffer(session, chats.current.thread?.draft.text ?? "");
        const { plan, isConfirmed } = await runWizard(
          titled("Edit the Schedule", session),
          "Save",
          schedule.plan,
          offer,
        );
        if (isConfirmed) await schedules.edit(id, plan);
      }),
      "schedule.delete": onSchedule(async ({ schedules, id, schedule }) => {
        if (!schedule) return;
        const detail = `The threads of its runs stay in History${openRun(schedule) ? ", and the one that runs goes on" : ""}.`;
        const question = `Delete the schedule “${titleOf(schedule.plan)}”?`;
        if (await confirm(question, detail, "Delete")) await schedules.delete(id);
      }),
    },
    subscriptions: [],
  } satisfies Feature;
}
