import type { Row } from "../../messages/rows";
import type { Item } from "../../protocol/items";
import type { TurnState } from "./footer";
import { isDeclined, type Items } from "./items";
import { inJournalOrder, type Journal } from "./journal";

/** The part of a turn that one page of stored items holds. */
export interface StoredTurn {
  turn: TurnState;
  /** Oldest first. */
  items: Item[];
  /** True if this page reaches the turn's start, so that no older page has more of it. */
  whole: boolean;
}

/** Merges a turn's stored items, its journal, and the rows already `present` from newer pages and events. */
export function rowsOfStoredTurn(
  { turn, items: stored, whole }: StoredTurn,
  journal: Journal = { entries: [] },
  present: Row[],
  items: Items,
): Row[] {
  const turnId = turn.id;
  const begun = new Set(journal.entries.flatMap(({ id, item }) => (item ? id : [])));
  // Codex also stores "declined" for an approval that was cut off. The journal then has the item as
  // unfinished, and its version is shown instead.
  const fresh = stored.filter(
    (item) => !items.completed.has(item.id) && !(isDeclined(item) && begun.has(item.id)),
  );
  const fromCodex = new Map(fresh.map((item) => [item.id, items.complete(turnId, item)]));

  const shown = new Set(present.map(({ id }) => id));
  const running = turn.status === "inProgress";
  const fromJournal = journal.entries
    .filter(({ id }) => !items.completed.has(id) && !shown.has(id))
    .map(
      ({ id, item, streamed, row }) =>
        [id, item ? items.begin({ turnId, item, running, hasGap: true }, streamed) : row] as const,
    );

  const added = [...fromJournal, ...fromCodex].flatMap(([id, body]) => (body ? { ...body, id, turnId } : []));
  const rows = inJournalOrder([...added, ...present.filter(({ id }) => !fromCodex.has(id))], journal);
  // Journal rows from before the oldest item read so far belong to the next page.
  const start = whole ? 0 : rows.findIndex(({ id }) => items.completed.has(id) || shown.has(id));
  return rows.slice(Math.max(start, 0)).filter((row) => !items.repeatsReview(turnId, row));
}
