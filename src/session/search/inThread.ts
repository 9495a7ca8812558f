import type { Item } from "../../protocol/items";
import type { Connection } from "../../server/connection";
import { withoutCitations } from "../../threads";
import type { Phrase } from "./phrase";

/** Keeps one huge thread from holding up the search of all the others. */
const MAX_PAGES = 20;

/** The entries of a paged list. A page is fetched only when the caller gets to it. */
async function* paged<Entry>(
  read: (cursor: string | undefined) => Promise<{ data: Entry[]; nextCursor?: string | null }>,
): AsyncGenerator<Entry> {
  let cursor: string | undefined;
  for (let pages = 0; pages < MAX_PAGES; pages++) {
    const { data, nextCursor } = await read(cursor);
    yield* data;
    if (!nextCursor) return;
    cursor = nextCursor;
  }
}

async function readMessageItem(
  connection: Connection,
  turn: { threadId: string; turnId: string },
  itemId: string,
): Promise<Item | undefined> {
  // A message is usually its turn's first or last item. Try those, to avoid reading the commands' output.
  for (const sortDirection of ["asc", "desc"] as const) {
    const [entry] = (await connection.request("thread/items/list", { ...turn, limit: 1, sortDirection }))
      .data;
    if (entry?.item.id === itemId) return entry.item;
  }
  const entries = paged((cursor) =>
    connection.request("thread/items/list", { ...turn, cursor, limit: 50, sortDirection: "asc" }),
  );
  for await (const { item } of entries) if (item.id === itemId) return item;
  return undefined;
}

/**
 * Searches Codex's index of a thread, which covers the user's messages and the answers, including those that
 * a fork inherited. The index also matches attachments, so each hit is checked against the message itself.
 */
export async function findInIndex(
  connection: Connection,
  threadId: string,
  phrase: Phrase,
): Promise<string | undefined> {
  const occurrences = paged((cursor) =>
    connection.request("thread/searchOccurrences", { threadId, searchTerm: phrase.text, cursor, limit: 100 }),
  );
  let checked: string | undefined;
  for await (const { turnId, itemId, snippet } of occurrences) {
    if (itemId === checked) continue;
    checked = itemId;
    const item = await readMessageItem(connection, { threadId, turnId }, itemId);
    // The index holds answers without their Markdown, as the user reads them, so prefer its snippet.
    const asRead =
      item?.type === "agentMessage" && !hasCitation(item.text) ? phrase.snippet(snippet) : undefined;
    const found = asRead ?? (item && phrase.snippetOf(item));
    if (found) return found;
  }
  return undefined;
}

const hasCitation = (text: string) => withoutCitations(text) !== text;

/** Searches by reading the thread, latest turn first. This is slow, but finds what Codex's index leaves out. */
export async function findByReading(
  connection: Connection,
  threadId: string,
  phrase: Phrase,
): Promise<string | undefined> {
  const turns = paged((cursor) =>
    connection.request("thread/turns/list", {
      threadId,
      cursor,
      limit: 10,
      sortDirection: "desc",
      itemsView: "full",
    }),
  );
  for await (const { items } of turns) {
    for (const item of items) {
      const found = phrase.snippetOf(item);
      if (found) return found;
    }
  }
  return undefined;
}
