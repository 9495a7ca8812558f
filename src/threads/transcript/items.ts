import type { Row, RowBody } from "../../messages/rows";
import type { Item } from "../../protocol/items";
import { itemRow } from "./itemRows";
import type { JournalEntry, Streamed } from "./journal";

export interface Unfinished {
  turnId: string;
  item: Item;
  /** False once we know that its end will not be reported. */
  running: boolean;
  /** Some of its text streamed while we were away, so the rest would not fit on. */
  hasGap?: boolean;
}

/** These can end after their turn, and Codex then stores them among a later turn's items. */
export const mayEndLate = ({ type }: Item) =>
  type === "commandExecution" || type === "mcpToolCall" || type === "subAgentActivity";

export const isDeclined = (item: Item) => "status" in item && item.status === "declined";

export function streamedInto(row: Row): Streamed | undefined {
  if (row.kind === "command") return { text: row.text, clipped: row.clipped };
  return "status" in row && "text" in row ? { text: row.text } : undefined;
}

/** How far each of a thread's items has got, and how that reads as a row. */
export class Items {
  readonly unfinished = new Map<string, Unfinished>();
  readonly completed = new Set<string>();
  /** The turns that are reviews, each with its verdict once it has one. */
  private readonly reviews = new Map<string, string | undefined>();

  constructor(private readonly folder: string) {}

  begin(open: Unfinished, streamed?: Streamed): RowBody | undefined {
    this.unfinished.set(open.item.id, open);
    const body = itemRow(open.item, { folder: this.folder, status: "running" });
    if (body?.kind === "note" && !open.running) return { ...body, text: `${body.text} (stopped)` };
    return body && "status" in body
      ? { ...body, ...streamed, status: open.running ? "running" : "stopped" }
      : body;
  }

  complete(turnId: string, item: Item): RowBody | undefined {
    this.unfinished.delete(item.id);
    this.completed.add(item.id);
    if (item.type === "enteredReviewMode") this.reviews.set(turnId, this.reviews.get(turnId));
    if (item.type === "exitedReviewMode") this.reviews.set(turnId, item.review);
    return itemRow(item, { folder: this.folder, status: "done" });
  }

  /** A review's prompt and its verdict each come a second time, as ordinary messages. */
  repeatsReview(turnId: string, body: RowBody): boolean {
    if (!this.reviews.has(turnId)) return false;
    if (body.kind === "user") return !body.clientId;
    return body.kind === "agent" && body.text === this.reviews.get(turnId);
  }

  /** As much of a row as Codex cannot give back. */
  entryOf(row: Row): JournalEntry {
    const { id } = row;
    const item = this.unfinished.get(id)?.item;
    // Until Codex has stored a message, it is in the outbox.
    if (item) return item.type === "userMessage" ? { id } : { id, item, streamed: streamedInto(row) };
    if (this.completed.has(id)) return { id };
    if (row.kind === "note") return { id, row: { kind: "note", icon: row.icon, text: row.text } };
    return row.kind === "steps" ? { id, row: { kind: "steps", text: row.text, steps: row.steps } } : { id };
  }
}
