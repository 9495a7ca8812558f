import * as vscode from "vscode";
import * as z from "zod";
import type { Schedules } from "../../automation/schedules";
import type { Schedule } from "../../automation/schedules/schedule";
import type { Session } from "../../session/session";

/** Names a schedule. */
export class SchedulePlace {
  constructor(
    readonly session: Session,
    readonly schedules: Schedules,
    readonly id: string,
  ) {}

  /** That of a line of the Threads view. No link or task can make one up as a command's argument. */
  static of(line: unknown): SchedulePlace | undefined {
    return z.object({ schedule: z.instanceof(SchedulePlace) }).safeParse(line).data?.schedule;
  }

  /** Undefined once it has been deleted. */
  get schedule(): Schedule | undefined {
    return this.schedules.all[this.id];
  }
}

/** A line's own command gets only plain data. */
export const showScheduleCommand = ({ session, id }: SchedulePlace) => ({
  title: "",
  command: "codexThreads.list.showSchedule",
  arguments: [{ folder: session.folder, id }],
});

/** Brings it into sight in the Threads view. */
export async function showSchedule(place: SchedulePlace): Promise<void> {
  const { command, arguments: args } = showScheduleCommand(place);
  await vscode.commands.executeCommand(command, ...args);
}
