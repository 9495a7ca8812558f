import type { Problem, Progress, Row, RowBody } from "../../messages/rows";
import type { Item } from "../../protocol/items";
import type { Notification } from "../../protocol/notifications";
import type { Turn } from "../../protocol/threads";
import { itemRow } from "./itemRows";
import { describeError } from "./problems";
import { outputTail, progress } from "./toolRows";

export type TurnState = Omit<Turn, "items">;

/** Stored items, oldest first, with the turns that they belong to. */
export interface TranscriptPage {
  entries: { turnId: string; item: Item }[];
  turns: ReadonlyMap<string, TurnState>;
}

const footerId = (turnId: string) => `turn:${turnId}`;
const retryId = (turnId: string) => `retry:${turnId}`;

/** Reduces a thread's items and events to rows. It does no I/O, and takes events in any order. */
export class Transcript {
  private list: Row[] = [];
  private positions = new Map<string, number>();
  private readonly turnsWithRows = new Set<string>();
  private readonly endedTurns = new Set<string>();
  private readonly completedItems = new Set<string>();
  private readonly summaryParts = new Map<string, number>();
  private noteCount = 0;

  constructor(private readonly folder: string) {}

  get rows(): readonly Row[] {
    return this.list;
  }

  indexOf(id: string): number | undefined {
    return this.positions.get(id);
  }

  get(id: string): Row | undefined {
    return this.list[this.positions.get(id) ?? -1];
  }

  apply({ method, params }: Notification): void {
    switch (method) {
      case "item/started":
      case "item/completed":
        return this.putItem(params.turnId, params.item, method === "item/completed");
      case "item/agentMessage/delta":
      case "item/plan/delta":
      case "item/commandExecution/outputDelta":
        return this.append(params.itemId, params.delta);
      case "item/reasoning/summaryTextDelta": {
        const newPart = params.summaryIndex > (this.summaryParts.get(params.itemId) ?? 0);
        if (newPart) this.summaryParts.set(params.itemId, params.summaryIndex);
        return this.append(params.itemId, (newPart ? "\n\n" : "") + params.delta);
      }
      case "turn/plan/updated":
        return this.put(`steps:${params.turnId}`, params.turnId, {
          kind: "steps",
          text: params.explanation ?? "",
          steps: params.plan.map(({ step, status }) => ({ text: step, status })),
        });
      case "error":
        if (params.willRetry) {
          this.noteRetry(params.turnId, params.error.message);
        }
        return;
      case "model/rerouted":
        return this.warn(`${params.toModel} answered in place of ${params.fromModel}.`);
      case "warning":
      case "guardianWarning":
        return this.warn(params.message);
      case "turn/completed":
        return this.finish(params.turn);
      default:
    }
  }

  /** Commands are left running unless the server is gone too: they can outlive their turn. */
  endTurn(turnId: string, status: Progress, problem?: Problem): void {
    this.halt((row) => row.turnId === turnId && row.kind !== "command");
    if (this.positions.has(retryId(turnId))) this.noteRetry(turnId, "Codex had to retry");
    this.put(footerId(turnId), turnId, { kind: "turn", status, problem });
    this.endedTurns.add(turnId);
  }

  hasEnded(turnId: string): boolean {
    return this.endedTurns.has(turnId);
  }

  runningRows() {
    return this.list.filter((row) => "status" in row).filter(({ status }) => status === "running");
  }

  /** Marks rows as stopped whose end will never be reported. */
  halt(applies: (row: Row) => boolean): void {
    for (const row of this.runningRows().filter(applies)) {
      this.put(row.id, row.turnId, { ...row, status: "stopped" });
    }
  }

  /** Puts older items before the rows that are here. */
  prepend({ entries, turns }: TranscriptPage): void {
    const older = new Transcript(this.folder);
    for (const { turnId, item } of entries) {
      if (!this.positions.has(item.id)) older.putItem(turnId, item, true);
    }
    for (const turnId of older.turnsWithRows) {
      const turn = turns.get(turnId);
      if (turn && turn.status !== "inProgress" && !this.turnsWithRows.has(turnId)) {
        older.finish(turn);
        this.endedTurns.add(turnId);
      }
      this.turnsWithRows.add(turnId);
    }
    for (const id of older.completedItems) this.completedItems.add(id);
    this.list = [...older.list, ...this.list];
    this.positions = new Map(this.list.map((row, index) => [row.id, index]));
  }

  private finish({ id, status, error }: TurnState): void {
    this.endTurn(id, progress(status), error ? describeError(error) : undefined);
  }

  warn(text: string): void {
    this.note("warning", text);
  }

  /** Codex does not store it, so it lasts as long as the thread is open. */
  note(icon: string, text: string): void {
    const last = this.list.at(-1);
    if (last?.kind === "note" && last.text === text) return;
    this.put(`note:${++this.noteCount}`, "", { kind: "note", icon, text });
  }

  private noteRetry(turnId: string, text: string): void {
    this.put(retryId(turnId), turnId, { kind: "note", icon: "debug-restart", text });
  }

  private putItem(turnId: string, item: Item, completed: boolean): void {
    if (!completed && (this.positions.has(item.id) || this.completedItems.has(item.id))) return;
    if (completed) this.completedItems.add(item.id);
    const status = completed ? "done" : this.endedTurns.has(turnId) ? "stopped" : "running";
    const body = itemRow(item, { folder: this.folder, status });
    if (body && !this.repeatsReview(body)) this.put(item.id, turnId, body);
  }

  /** A review's prompt and its verdict each come a second time, as ordinary messages. */
  private repeatsReview(body: RowBody): boolean {
    const last = this.list.at(-1);
    if (last?.kind === "review") return body.kind === "agent" && body.text === last.source;
    return last?.kind === "note" && last.starts === "review" && body.kind === "user" && !body.clientId;
  }

  /** A delta for an item whose start we missed is dropped: the whole text comes with its end. */
  private append(itemId: string, delta: string): void {
    const index = this.positions.get(itemId) ?? -1;
    const row = this.list[index];
    if (!row || !("status" in row && "text" in row) || row.status !== "running") return;
    if (row.kind === "command") {
      const { text, clipped } = outputTail(row.text + delta);
      this.list[index] = { ...row, text, clipped: clipped || row.clipped };
    } else {
      this.list[index] = { ...row, text: row.text + delta };
    }
  }

  /** Replaces a row, or adds it at the end of its turn. */
  private put(id: string, turnId: string, body: RowBody): void {
    const known = this.positions.get(id);
    if (known !== undefined) {
      this.list[known] = { ...body, id, turnId: this.list[known]?.turnId ?? turnId };
      return;
    }
    const at = this.positions.get(footerId(turnId)) ?? this.endOfTurn(turnId, body);
    this.list.splice(at, 0, { ...body, id, turnId });
    this.list.slice(at).forEach((row, offset) => this.positions.set(row.id, at + offset));
    this.turnsWithRows.add(turnId);
  }

  private endOfTurn(turnId: string, body: RowBody): number {
    const last = body.kind === "turn" ? this.list.findLastIndex((row) => row.turnId === turnId) : -1;
    return last < 0 ? this.list.length : last + 1;
  }
}
