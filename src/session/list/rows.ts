import { userZone } from "../../base/timeZone";
import { type CheckResult, verdicts } from "../../messages/checks";
import type { Activity } from "../../messages/view";
import type { WakeView } from "../../messages/wakes";
import { plural } from "../../messages/words";
import { shortName } from "../../messages/worktree";
import { describeWakes, hasUnsent } from "./wakeFacts";

/** All that the list shows of one thread, as plain data. */
export interface ListRow {
  key: string;
  title: string;
  /** Its last activity, in epoch milliseconds. */
  at: number;
  activity: Activity | undefined;
  /** What its turn is doing, or asking. */
  step: string | undefined;
  /** The name of its worktree. */
  worktree: string | undefined;
  /** Counts of files. */
  changed: number;
  unreviewed: number;
  /** Those that it has changed in its worktree since the last Apply. */
  unapplied: number;
  /** Each under an id that the thread's `stopBackground` takes. */
  commands: { id: string; label: string }[];
  /** The latest run of its check. */
  check?: CheckResult | undefined;
  /** Its messages that wait for a time or an event, the next to go first. */
  wakes?: WakeView[];
}

export type GroupId = "waiting" | "running" | "review" | "schedules" | "recent";

export interface Group<Row> {
  id: GroupId;
  title: string;
  rows: Row[];
}

const MAX_RECENT = 10;

/** In the order of the list. A thread is in the first that takes it. */
const groups: { id: GroupId; title: string; takes(row: ListRow): boolean }[] = [
  {
    id: "waiting",
    title: "Waiting for you",
    takes: ({ activity, wakes }) =>
      activity === "waiting" || activity === "unfinished" || (!activity && hasUnsent(wakes)),
  },
  { id: "running", title: "Running", takes: ({ activity }) => activity === "running" },
  {
    id: "review",
    title: "Ready for review",
    takes: (row) => row.unreviewed > 0 || row.unapplied > 0 || row.activity === "unread",
  },
  { id: "schedules", title: "Schedules", takes: () => false },
  { id: "recent", title: "Recent", takes: () => true },
];

/** Such a thread holds on to something, so it is not left to History. */
const staysListed = ({ worktree, commands, wakes }: ListRow) =>
  !!worktree || commands.length > 0 || !!wakes?.length;

/** The groups that have rows, each newest first, and those that are `wanted` for lines other than threads. */
export function groupRows<Row extends ListRow>(all: Row[], wanted: GroupId[] = []): Group<Row>[] {
  const sorted = all.toSorted((a, b) => b.at - a.at);
  return groups.flatMap(({ id, title }) => {
    const rows = sorted
      .filter((row) => groups.find((group) => group.takes(row))?.id === id)
      .filter((row, index) => id !== "recent" || index < MAX_RECENT || staysListed(row));
    return rows.length || wanted.includes(id) ? { id, title, rows } : [];
  });
}

/** A time of day or a date. "5 min ago" would need a timer to stay true. */
function timeOf(at: number, now: number): string {
  const [date, timeZone] = [new Date(at), userZone()];
  const dayOf = (time: number) => new Date(time).toLocaleDateString(undefined, { timeZone });
  return dayOf(at) === dayOf(now)
    ? date.toLocaleTimeString(undefined, { timeZone, hour: "numeric", minute: "2-digit" })
    : date.toLocaleDateString(undefined, { timeZone, month: "short", day: "numeric" });
}

function changesOf({ changed, unreviewed, unapplied }: ListRow): string | undefined {
  if (unapplied) return `${plural(unapplied, "file")} to apply`;
  if (!unreviewed) return changed ? `${plural(changed, "file")} changed` : undefined;
  if (unreviewed >= changed) return `${plural(unreviewed, "file")} to review`;
  return `${changed} files, ${unreviewed} to review`;
}

const hasFailingCheck = ({ check }: ListRow) => !!check && check.status !== "passed" && !check.outdated;

/** What follows a row's title, most important first, since a narrow list cuts the end off. */
export function factsOf(row: ListRow, now: number): string[] {
  return [
    row.wakes && describeWakes(row.wakes),
    row.activity === "unfinished" && !hasFailingCheck(row) && "Did not finish",
    row.check && `Check ${verdicts[row.check.status]}${row.check.outdated ? ", out of date" : ""}`,
    changesOf(row),
    row.worktree && `worktree ${shortName(row.worktree)}`,
    !row.step && !row.wakes?.length && timeOf(row.at, now),
  ].flatMap((fact) => fact || []);
}
