import type { Row } from "../../messages/rows";
import type { Item } from "../../protocol/items";
import type { TurnState } from "./footer";
import { isDeclined, type Items } from "./items";
import { inJournalOrder, type Journal } from "./journal";

/** What one page has of a turn. */
export interface StoredTurn {
  turn: TurnState;
  /** Oldest first. */
  items: Item[];
  /** No later page has more of it. */
  whole: boolean;
}

/** Joins a page's share of a turn, its journal, and the rows that are `present` from newer pages and events. */
export function rowsOfStoredTurn(
  { turn, items: stored, whole }: StoredTurn,
  journal: Journal = { entries: [] },
  present: Row[],
  items: Items,
): Row[] {
  const turnId = turn.id;
  const begun = new Set(journal.entries.flatMap(({ id, item }) => (item ? id : [])));
  // Codex also stores "declined" for an approval that was cut off, and then we saw no end of its item.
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
  // What the journal has from before the oldest item so far belongs to the next page.
  const start = whole ? 0 : rows.findIndex(({ id }) => items.completed.has(id) || shown.has(id));
  return rows.slice(Math.max(start, 0)).filter((row) => !items.repeatsReview(turnId, row));
}
