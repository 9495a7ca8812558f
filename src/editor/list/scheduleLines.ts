import * as vscode from "vscode";
import type { Outcome, Run, Schedule } from "../../automation/schedules/schedule";
import {
  earlierText,
  ONLY_WHILE_OPEN,
  reasonOf,
  runFacts,
  runTitle,
  stateText,
  timingText,
  titleOf,
  troubleText,
} from "../../automation/schedules/words";
import { accessOption } from "../../messages/access";
import { type SchedulePlace, showScheduleCommand } from "../shared/schedules";
import { icon, Line, noteItem, openCommand } from "./items";

/** The others are folded away. */
const SHOWN_RUNS = 3;
const MAX_TOOLTIP_CHARS = 600;

const { Collapsed, Expanded, None } = vscode.TreeItemCollapsibleState;
const WARNING = "list.warningForeground";

const icons: Record<Outcome, vscode.ThemeIcon> = {
  running: icon("pulse", "progressBar.background"),
  waiting: icon("bell-dot", WARNING),
  review: icon("eye", "progressBar.background"),
  nothing: icon("check"),
  stopped: icon("debug-stop"),
  failed: icon("error", "list.errorForeground"),
  missed: icon("debug-step-over", WARNING),
};

export interface ScheduleRow {
  place: SchedulePlace;
  schedule: Schedule;
  /** Set in a window with several. */
  folder: string | undefined;
}

const idOf = ({ session, id }: SchedulePlace) => `${session.folder} ${id}`;

function runLine({ place, schedule }: ScheduleRow, run: Run, now: number): Line {
  const [label, facts, reason] = [runTitle(run), runFacts(run, schedule.plan.zone, now), reasonOf(run)];
  // A line that the editor knows stays folded when it gets a child, so each outcome has a line of its own.
  const id = `${idOf(place)} ${run.id} ${run.outcome}`;
  const command = run.thread ? openCommand({ session: place.session, key: run.thread }) : undefined;
  const gist = run.outcome === "nothing" && run.answer?.split("\n", 1)[0];
  const item = {
    ...{ label, id, command, iconPath: icons[run.outcome], collapsibleState: reason ? Expanded : None },
    description: [...facts, gist].filter(Boolean).join(" · "),
    tooltip: [label, ...facts, reason, run.answer && `\n${run.answer}`].filter(Boolean).join("\n"),
    accessibilityInformation: { label: [label, ...facts].join(", ") },
  };
  // On a line of its own, since beside the time a side bar has no room for it.
  return new Line(item, reason ? [new Line({ ...noteItem(`${id} why`, reason), command })] : []);
}

function tooltipOf({ plan }: Schedule, state: string): string {
  const { model, effort, access = "ask", permissions } = plan.options;
  const how = [
    plan.inWorktree ? "In a worktree" : "In the folder",
    accessOption({ access, permissions }).label,
    model,
    effort,
  ];
  return [
    `${plan.text.slice(0, MAX_TOOLTIP_CHARS)}\n`,
    timingText(plan),
    state,
    how.filter(Boolean).join(" · "),
    plan.check && `Check: ${plan.check}`,
    ONLY_WHILE_OPEN,
  ]
    .filter(Boolean)
    .join("\n");
}

export function scheduleLine(row: ScheduleRow, now: number): Line {
  const { place, schedule, folder } = row;
  const [id, label, state] = [idOf(place), titleOf(schedule.plan), stateText(schedule, now)];
  const runs = schedule.runs.toReversed().map((run) => runLine(row, run, now));
  const earlier = earlierText(schedule);
  const folded = [
    ...runs.slice(SHOWN_RUNS),
    ...(earlier ? [new Line(noteItem(`${id} before`, earlier))] : []),
  ];
  const fold = {
    id: `${id} earlier`,
    label: "Earlier runs",
    iconPath: icon("history"),
    collapsibleState: Collapsed,
  };
  const children = [
    new Line(noteItem(`${id} state`, state)),
    ...runs.slice(0, SHOWN_RUNS),
    ...(folded.length ? [new Line(fold, folded)] : []),
  ];

  const { paused } = schedule;
  const facts = [timingText(schedule.plan), ...(folder ? [folder] : [])];
  const item = {
    ...{ id, label, description: facts.join(" · "), collapsibleState: Expanded },
    iconPath: paused ? icon("debug-pause", paused.by === "failures" ? WARNING : undefined) : icon("calendar"),
    // The words that the manifest's menus look for.
    contextValue: `schedule ${paused ? "paused" : "active"}`,
    tooltip: tooltipOf(schedule, state),
    accessibilityInformation: { label: [label, ...facts, state].join(", ") },
  };
  return Object.assign(new Line(item, children), { schedule: place });
}

/** The schedules can be out of sight, so trouble gets a line at the top of the list until it has been clicked. */
export function troubleLines({ place, schedule }: ScheduleRow, now: number): Line[] {
  const [label, title] = [troubleText(schedule, now), titleOf(schedule.plan)];
  if (!label) return [];
  const item = {
    ...{ label, id: `${idOf(place)} trouble`, description: title, iconPath: icon("warning", WARNING) },
    tooltip: `${title}\n${label}. Click to see why.`,
    command: showScheduleCommand(place),
  };
  return [new Line(item)];
}
