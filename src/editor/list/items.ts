import * as vscode from "vscode";
import { isFailure } from "../../messages/checks";
import type { Activity } from "../../messages/view";
import { factsOf, type Group, type GroupId, type ListRow } from "../../session/list/rows";
import { hasUnsent } from "../../session/list/wakeFacts";
import type { SchedulePlace } from "../shared/schedules";
import type { Place } from "../shared/sessions";
import { countUri } from "./counts";

export type PlacedRow = ListRow & Place & { folder: string | undefined };

/** One line of the tree. VS Code hands it to the commands in that line's menus. */
export class Line {
  item: vscode.TreeItem;
  parent: Line | undefined;
  schedule: SchedulePlace | undefined;

  constructor(
    item: Partial<vscode.TreeItem>,
    readonly children: Line[] = [],
    readonly place?: Place,
    /** Set on the line of a running command. */
    readonly commandId?: string,
  ) {
    this.item = Object.assign(new vscode.TreeItem(""), item);
    for (const child of children) child.parent = this;
  }
}

export const icon = (id: string, colour?: string) =>
  new vscode.ThemeIcon(id, colour ? new vscode.ThemeColor(colour) : undefined);

const activities: Record<Activity, { icon: vscode.ThemeIcon; word: string }> = {
  waiting: { icon: icon("bell-dot", "list.warningForeground"), word: "Waiting for you" },
  unfinished: { icon: icon("warning", "list.warningForeground"), word: "Unread" },
  // Not a spinner, which would make the editor draw every frame for as long as a thread runs.
  running: { icon: icon("pulse", "progressBar.background"), word: "Running" },
  unread: { icon: icon("circle-filled", "progressBar.background"), word: "Unread" },
};

/** Under a group with no icon, VS Code would pull rows that have no children out of line. */
const groupIcons: Record<GroupId, string> = {
  waiting: "bell",
  running: "play",
  review: "eye",
  schedules: "calendar",
  recent: "history",
};

function iconOf({ activity, check, wakes, unreviewed, unapplied, worktree }: ListRow): vscode.ThemeIcon {
  if (activity) return activities[activity].icon;
  // A narrow list cuts off the words that say the same.
  if (hasUnsent(wakes)) return activities.unfinished.icon;
  if (check && !check.outdated) {
    if (check.status === "passed") return icon("pass", "testing.iconPassed");
    if (isFailure(check)) return icon("error", "testing.iconFailed");
  }
  if (unreviewed && !unapplied) return icon("diff-multiple");
  return icon(worktree ? "git-branch" : "comment-discussion");
}

/** The words that the manifest's menus look for. */
function traitsOf({ step, commands, changed, unreviewed, unapplied, worktree }: ListRow): string {
  const traits = {
    thread: true,
    running: step,
    idle: !step && !commands.length,
    changed: changed + unreviewed,
    canApply: worktree && !step,
    unapplied: unapplied && !step,
  };
  return Object.entries(traits)
    .flatMap(([name, holds]) => (holds ? name : []))
    .join(" ");
}

export const openCommand = ({ session, key }: Place): vscode.Command => ({
  title: "",
  command: "codexThreads.list.open",
  arguments: [{ folder: session.folder, key }],
});

/** A line of faint text under another. */
export const noteItem = (id: string, text: string): Partial<vscode.TreeItem> => ({
  ...{ id, label: "", description: text, tooltip: text },
  accessibilityInformation: { label: text },
});

function threadLine(row: PlacedRow, id: string, now: number): Line {
  const { session, key, title, step, activity, commands, folder } = row;
  const place = { session, key };
  const command = openCommand(place);
  const facts = [...factsOf(row, now), ...(folder ? [folder] : [])];
  const running = commands.map(({ label }) => `Still running: ${label}`);
  const whole = [title, activity && activities[activity].word, step, ...facts, ...running].filter(Boolean);

  const children = commands.map(({ id: commandId, label }) => {
    const item = {
      label,
      tooltip: label,
      iconPath: icon("terminal"),
      contextValue: "command",
    };
    return new Line({ ...item, id: `${id} ${commandId}`, command }, [], place, commandId);
  });
  // On a line of its own, since beside the title a side bar has no room for it.
  if (step) children.unshift(new Line({ ...noteItem(`${id} step`, step), command }, [], place));
  const { Expanded, None } = vscode.TreeItemCollapsibleState;
  const item = {
    ...{ id, command, label: title, iconPath: iconOf(row), contextValue: traitsOf(row) },
    description: facts.join(" · "),
    resourceUri: countUri(row.unapplied || row.unreviewed),
    tooltip: whole.join("\n"),
    accessibilityInformation: { label: whole.join(", ") },
    collapsibleState: children.length ? Expanded : None,
  };
  return new Line(item, children, place);
}

/** `others` go below its threads. */
export function groupLine(
  group: Group<PlacedRow>,
  idOf: (place: Place) => string,
  now: number,
  others: Line[] = [],
): Line {
  const { id, title, rows } = group;
  const description = id === "recent" ? undefined : String(rows.length + others.length);
  return new Line(
    {
      id,
      label: title,
      description,
      iconPath: icon(groupIcons[id]),
      collapsibleState: vscode.TreeItemCollapsibleState.Expanded,
    },
    [...rows.map((row) => threadLine(row, `${id} ${idOf(row)}`, now)), ...others],
  );
}
