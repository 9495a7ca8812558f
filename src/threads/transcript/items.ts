import type { Row, RowBody } from "../../messages/rows";
import type { Item } from "../../protocol/items";
import { NO_VERDICT, NO_VERDICT_MESSAGE } from "../review/findingText";
import { imagesOf, type ItemImage } from "./itemImages";
import { itemRow } from "./itemRows";
import type { JournalEntry, Streamed } from "./journal";

export interface Unfinished {
  turnId: string;
  item: Item;
  /** False once we know that its end will not be reported. */
  running: boolean;
  /** We missed some of its streamed text while disconnected, so later deltas cannot be appended. */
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

/** Tracks which of a thread's items are unfinished or completed, and turns them into rows. */
export class Items {
  readonly unfinished = new Map<string, Unfinished>();
  readonly completed = new Set<string>();
  /** By item id. A row only counts them, which keeps the messages to the panel small. */
  readonly images = new Map<string, ItemImage[]>();
  /** The turns that are reviews, each with its verdict once it has one. */
  private readonly reviews = new Map<string, string | undefined>();

  constructor(private readonly folder: string) {}

  begin(open: Unfinished, streamed?: Streamed): RowBody | undefined {
    this.unfinished.set(open.item.id, open);
    const body = itemRow(open.item, { folder: this.folder, status: "running" });
    if (body?.kind === "note" && !open.running) return { ...body, text: `${body.text} (stopped)` };
    if (body?.kind === "command" && open.item.type === "commandExecution" && open.running) {
      return { ...body, ...streamed, status: "running", startedAt: open.item.startedAtMs ?? undefined };
    }
    return body && "status" in body
      ? { ...body, ...streamed, status: open.running ? "running" : "stopped" }
      : body;
  }

  complete(turnId: string, item: Item): RowBody | undefined {
    this.unfinished.delete(item.id);
    this.completed.add(item.id);
    if (item.type === "enteredReviewMode") this.reviews.set(turnId, this.reviews.get(turnId));
    if (item.type === "exitedReviewMode") this.reviews.set(turnId, item.review);
    const [body, images] = [itemRow(item, { folder: this.folder, status: "done" }), imagesOf(item)];
    if (!images.length || (body?.kind !== "note" && body?.kind !== "tool")) return body;
    this.images.set(item.id, images);
    return { ...body, images: images.length };
  }

  /** Whether a row repeats a review's prompt or verdict, which Codex sends again as ordinary messages. */
  repeatsReview(turnId: string, body: RowBody): boolean {
    if (!this.reviews.has(turnId)) return false;
    if (body.kind === "user") return !body.clientId;
    if (body.kind !== "agent") return false;
    return this.lacksVerdict(turnId)
      ? NO_VERDICT_MESSAGE.test(body.text)
      : body.text === this.reviews.get(turnId);
  }

  lacksVerdict(turnId: string): boolean {
    return this.reviews.get(turnId) === NO_VERDICT;
  }

  /** The journal entry for a row. It holds only what cannot be read back from Codex. */
  entryOf(row: Row): JournalEntry {
    const { id } = row;
    const item = this.unfinished.get(id)?.item;
    // A user's message needs no copy here, because the outbox keeps it until Codex has stored it.
    if (item) return item.type === "userMessage" ? { id } : { id, item, streamed: streamedInto(row) };
    if (this.completed.has(id)) return { id };
    if (row.kind === "note") return { id, row: { kind: "note", icon: row.icon, text: row.text } };
    return row.kind === "steps" ? { id, row: { kind: "steps", text: row.text, steps: row.steps } } : { id };
  }
}
