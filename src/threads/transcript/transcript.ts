import type { RowBody } from "../../messages/rows";
import type { Item } from "../../protocol/items";
import type { Notification } from "../../protocol/notifications";
import { footer, footerId, reviewWithoutVerdict, type TurnState } from "./footer";
import type { ItemImage } from "./itemImages";
import { Items, mayEndLate, streamedInto, type Unfinished } from "./items";
import type { CutOff, Journal, Note } from "./journal";
import type { TranscriptPage } from "./pager";
import { describeRetry } from "./problems";
import { RowList } from "./rowList";
import { rowsOfStoredTurn } from "./storedTurn";
import { outputTail } from "./toolRows";

export const stepsId = (turnId: string) => `steps:${turnId}`;
const retryId = (turnId: string) => `retry:${turnId}`;
const retryNote = (text: string): Note => ({ kind: "note", icon: "debug-restart", text });

/**
 * Reduces a thread's items and events to rows. It takes events in any order. It also
 * produces a journal for each turn, with which stored pages later give the same rows as the live events did.
 */
export class Transcript extends RowList {
  private readonly items: Items;
  private readonly ends = new Map<string, Journal["end"]>();
  private readonly summaryParts = new Map<string, number>();
  /** The rows that have changed since `takeJournals`. */
  private readonly changed = new Set<string>();

  constructor(folder: string) {
    super();
    this.items = new Items(folder);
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
        return this.put(stepsId(params.turnId), params.turnId, {
          kind: "steps",
          text: params.explanation ?? "",
          steps: params.plan.map(({ step, status }) => ({ text: step, status })),
        });
      case "error":
        if (!params.willRetry) return;
        return this.put(retryId(params.turnId), params.turnId, retryNote(describeRetry(params.error)));
      case "turn/completed":
        return this.endTurn(params.turn, this.ends.get(params.turn.id) ?? "reported");
      default:
    }
  }

  /** Adds a row that Codex has no item for, unless it would repeat the one before. */
  note(id: string, turnId: string, note: Note): void {
    const last = this.rows.at(-1);
    if (last?.kind !== "note" || last.text !== note.text) this.put(id, turnId, note);
  }

  cutOff(turnId: string, cause: CutOff): void {
    if (!this.hasEnded(turnId)) this.endTurn({ id: turnId, status: "interrupted" }, cause);
  }

  hasEnded(turnId: string): boolean {
    return this.ends.has(turnId);
  }

  imagesOf(itemId: string): ItemImage[] {
    return this.items.images.get(itemId) ?? [];
  }

  runningItems(): { id: string; turnId: string }[] {
    return [...this.items.unfinished].flatMap(([id, { turnId, running }]) => (running ? { id, turnId } : []));
  }

  /** Marks unfinished items as running or stopped. */
  setRunning(items: Iterable<{ id: string }>, running: boolean): void {
    for (const { id } of items) {
      const open = this.items.unfinished.get(id);
      if (open && open.running !== running) this.replace({ ...open, running });
    }
  }

  /** Codex counts from a command's announcement, though it runs only once approved. Until then `time` is undefined. */
  setStart(itemId: string, time: number | undefined): void {
    const open = this.items.unfinished.get(itemId);
    if (open?.item.type !== "commandExecution") return;
    this.replace({ ...open, item: { ...open.item, startedAtMs: time } });
    this.changed.add(itemId);
  }

  /** What each turn's journal has gained since the last call. */
  takeJournals(): Map<string, Journal> {
    const journals = new Map<string, Journal>();
    for (const row of [...this.changed].flatMap((id) => this.get(id) ?? [])) {
      const journal = journals.get(row.turnId) ?? { entries: [], end: this.ends.get(row.turnId) };
      if (row.kind !== "turn") journal.entries.push(this.items.entryOf(row));
      journals.set(row.turnId, journal);
    }
    this.changed.clear();
    return journals;
  }

  /** Adds a page of older items before the existing rows. */
  prepend(page: TranscriptPage, journalOf?: (turnId: string) => Journal | undefined): void {
    this.arrange(page.order, (turnId, present) => {
      const stored = page.turns.get(turnId);
      if (!stored) return present;
      const journal = journalOf?.(turnId);
      const rows = rowsOfStoredTurn(stored, journal, present, this.items);
      if (stored.turn.status === "inProgress" || this.hasEnded(turnId)) return rows;
      this.ends.set(turnId, journal?.end);
      return [...rows, { ...this.footer(stored.turn, journal), id: footerId(turnId), turnId }];
    });
  }

  private replace(open: Unfinished): void {
    const row = this.get(open.item.id);
    const body = row && this.items.begin(open, streamedInto(row));
    if (body) this.place({ ...body, id: row.id, turnId: row.turnId });
  }

  /** Commands are left running: they can outlive their turn. */
  private endTurn(turn: TurnState, end: Journal["end"]): void {
    const isLeft = ({ id, turnId }: { id: string; turnId: string }) =>
      turnId === turn.id && this.get(id)?.kind !== "command";
    this.setRunning(this.runningItems().filter(isLeft), false);
    if (this.get(retryId(turn.id))) this.put(retryId(turn.id), turn.id, retryNote("Codex had to retry"));
    this.ends.set(turn.id, end);
    this.put(footerId(turn.id), turn.id, this.footer(turn, { end }));
  }

  private footer(turn: TurnState, seen: Pick<Journal, "end"> | undefined): RowBody {
    return turn.status === "completed" && this.items.lacksVerdict(turn.id)
      ? reviewWithoutVerdict
      : footer(turn, seen);
  }

  private putItem(turnId: string, item: Item, completed: boolean): void {
    const { items } = this;
    if (!completed && (items.unfinished.has(item.id) || items.completed.has(item.id))) return;
    const running = !this.hasEnded(turnId) || mayEndLate(item);
    const body = completed ? items.complete(turnId, item) : items.begin({ turnId, item, running });
    if (body && !items.repeatsReview(turnId, body)) this.put(item.id, turnId, body);
  }

  /** A delta for an item whose start we missed is dropped, since `item/completed` brings the whole text. */
  private append(itemId: string, delta: string): void {
    const [open, row] = [this.items.unfinished.get(itemId), this.get(itemId)];
    if (!open?.running || !row) return;
    if (row.kind === "command") {
      const { text, clipped } = outputTail(row.text + delta);
      this.put(row.id, row.turnId, { ...row, text, clipped: clipped || row.clipped });
    } else if ("text" in row && !open.hasGap) {
      this.put(row.id, row.turnId, { ...row, text: row.text + delta });
    }
  }

  private put(id: string, turnId: string, body: RowBody): void {
    this.place({ ...body, id, turnId: this.get(id)?.turnId ?? turnId });
    this.changed.add(id);
  }
}
