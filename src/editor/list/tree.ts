import { isDeepStrictEqual } from "node:util";
import * as vscode from "vscode";
import type { Disposable } from "../../base/emitter";
import { type GroupId, groupRows } from "../../session/list/rows";
import type { Session } from "../../session/session";
import type { Chats } from "../chat/chats";
import { SchedulePlace } from "../shared/schedules";
import { folderName, type Place, type Sessions } from "../shared/sessions";
import { setting } from "../shared/settings";
import { groupLine, type Line } from "./items";
import { scheduleLine, type ScheduleRow, troubleLines } from "./scheduleLines";

const flatten = (lines: Line[]): Line[] => lines.flatMap((line) => [line, ...flatten(line.children)]);
function lastShown(line: Line): Line {
  const last =
    line.item.collapsibleState === vscode.TreeItemCollapsibleState.Expanded && line.children.at(-1);
  return last ? lastShown(last) : line;
}
const sessionOf = (line: Line | undefined) => (line?.place ?? line?.schedule)?.session;

/** The Threads view. It follows the sessions' lists only while it is on screen. */
export class ThreadTree implements vscode.TreeDataProvider<Line>, vscode.Disposable {
  private readonly didChange = new vscode.EventEmitter<Line[] | undefined>();
  readonly onDidChangeTreeData = this.didChange.event;
  private readonly view = vscode.window.createTreeView("codexThreads.list", { treeDataProvider: this });
  private groups: Line[] = [];
  /** The groups that VS Code was last given. Undefined until its first request has been answered. */
  private given: Line[] | undefined;
  private readonly watching = new Map<Session, Disposable>();
  /** The key of the thread that the user is in, and the line that has been selected for it. */
  private current: { key?: string; lineId?: string } = {};
  /** How often each thread has been left. No API clears a selection, but it goes when its line's id changes. */
  private readonly left = new Map<string | undefined, number>();
  /** The lines that VS Code has asked for. */
  private readonly drawn = new WeakSet<Line>();
  private readonly subscriptions: vscode.Disposable;

  constructor(
    private readonly sessions: Sessions,
    private readonly chats: Chats,
  ) {
    this.subscriptions = vscode.Disposable.from(
      this.view,
      this.view.onDidChangeVisibility(() => this.follow()),
      chats.onChange(() => this.follow()),
      sessions.onChange(() => this.drawBadge()),
      chats.onBadge(() => this.drawBadge()),
    );
  }

  getTreeItem(line: Line): vscode.TreeItem {
    this.drawn.add(line);
    if (line.place?.key === this.current.key) setImmediate(() => this.selectCurrent());
    return line.item;
  }

  async getChildren(line?: Line): Promise<Line[]> {
    if (line) {
      this.announceGroups();
      return line.children;
    }
    if (!this.given) {
      await Promise.allSettled((await this.sessions.settled()).map(({ list }) => list.read()));
      this.draw();
    }
    return (this.given = this.groups);
  }

  getParent = (line: Line) => line.parent;

  /** Brings a schedule and its latest runs into sight, after which its trouble counts as seen. */
  async showSchedule(session: Session, id: string): Promise<void> {
    await this.sessions.automationOf(session).schedules.markSeen(id);
    this.draw();
    const line = flatten(this.groups).find(({ schedule }) => schedule?.id === id);
    // The first reveal scrolls no further than the schedule's own line. Either fails if the tree is redrawn meanwhile.
    for (const each of line ? [lastShown(line), line] : []) {
      await this.view.reveal(each, { select: each === line }).then(undefined, () => undefined);
    }
  }

  dispose(): void {
    for (const each of [this.subscriptions, ...this.watching.values()]) each.dispose();
  }

  private get schedules(): ScheduleRow[] {
    const { all } = this.sessions;
    return all.flatMap((session) => {
      const { schedules } = this.sessions.automationOf(session);
      return Object.entries(schedules.all).map(([id, schedule]) => ({
        ...{ schedule, place: new SchedulePlace(session, schedules, id) },
        folder: all.length > 1 ? folderName(session) : undefined,
      }));
    });
  }

  /** VS Code adds it to the chat's badge. */
  private drawBadge(): void {
    const troubled = setting("notifications") ? this.schedules.filter(({ schedule }) => schedule.unseen) : [];
    const value = troubled.length + this.chats.unshownBadge;
    if (value === (this.view.badge?.value ?? 0)) return;
    this.view.badge = { value, tooltip: value ? "Work is waiting for you" : "" };
  }

  private follow(): void {
    const wanted = this.view.visible ? this.sessions.all : [];
    const gone = [...this.watching].filter(([session]) => !wanted.includes(session));
    for (const [session, watch] of gone) {
      watch.dispose();
      this.watching.delete(session);
    }
    for (const session of wanted.filter((each) => !this.watching.has(each))) {
      this.watching.set(
        session,
        session.list.watch(() => this.draw()),
      );
    }
    const { key } = this.chats.current;
    const hasMoved = key !== this.current.key;
    if (hasMoved) {
      this.left.set(this.current.key, (this.left.get(this.current.key) ?? 0) + 1);
      this.current = { key };
    }
    if (this.view.visible && (hasMoved || gone.length)) this.draw();
  }

  private draw(): void {
    const { all } = this.sessions;
    const rows = all.flatMap((session) => {
      const folder = all.length > 1 ? folderName(session) : undefined;
      const { checks, waking } = this.sessions.automationOf(session);
      return session.list.rows.map((row) => ({
        ...row,
        check: checks.resultOf(row.key),
        wakes: waking.view(row.key),
        session,
        folder,
      }));
    });
    const idOf = ({ session, key }: Place) => `${session.folder} ${key} ${this.left.get(key) ?? 0}`;
    const [now, { schedules }] = [Date.now(), this];
    const others = new Map<GroupId, Line[]>([
      ["waiting", schedules.flatMap((row) => troubleLines(row, now))],
      ["schedules", schedules.map((row) => scheduleLine(row, now))],
    ]);
    const wanted = [...others].flatMap(([id, lines]) => (lines.length ? id : []));
    this.show(groupRows(rows, wanted).map((group) => groupLine(group, idOf, now, others.get(group.id))));
    this.selectCurrent();
  }

  /** A line that is redrawn loses its hover, and a click on it can be lost. So only those that differ are. */
  private show(groups: Line[]): void {
    const [old, fresh] = [flatten(this.groups), flatten(groups)];
    const isSame = (line: Line, at: number) =>
      line.item.id === old[at]?.item.id && sessionOf(line) === sessionOf(old[at]);
    if (old.length !== fresh.length || !fresh.every(isSame)) {
      this.groups = groups;
      // A line that goes takes the selection with it, even if it is back a moment later.
      if (!fresh.some(({ item }) => item.id === this.current.lineId)) this.current.lineId = undefined;
      return this.announceGroups();
    }
    const differing = old.filter((line, at) => !isDeepStrictEqual(line.item, fresh[at]?.item));
    for (const line of differing) line.item = fresh[old.indexOf(line)]?.item ?? line.item;
    if (differing.length && this.given === this.groups) this.didChange.fire(differing);
    this.announceGroups();
  }

  /**
   * VS Code drops a change that comes while its first request is under way, and keeps the old answer. So that answer
   * waits for the rows, and a change is announced until VS Code has asked for it.
   */
  private announceGroups(): void {
    if (this.given && this.given !== this.groups) this.didChange.fire(undefined);
  }

  /** To reveal a line that it has not drawn, VS Code would wait, and then open the view again if the user has left it. */
  private selectCurrent(): void {
    const threads = this.groups.flatMap(({ children }) => children);
    const line = threads.find(({ place }) => place && place.key === this.current.key);
    if (!line || !this.drawn.has(line) || line.item.id === this.current.lineId || !this.view.visible) return;
    this.current.lineId = line.item.id;
    // It fails if the tree has been redrawn meanwhile.
    this.view.reveal(line, { focus: false }).then(undefined, () => (this.current.lineId = undefined));
  }
}
