import { errorMessage } from "../base/errors";
import type { HistoryEntry, HistoryPage } from "../messages/actions";
import type { RequestParams } from "../protocol/requests";
import type { ThreadInfo } from "../protocol/threads";
import { readDraft } from "../threads/composer/draft";
import { titleFrom } from "../threads/composer/messageInput";
import { readOutbox } from "../threads/composer/outbox";
import { findByReading, findInIndex } from "./search/inThread";
import { findLeads } from "./search/leads";
import { Phrase } from "./search/phrase";
import type { Session } from "./session";

const PAGE_SIZE = 30;
/** A page of a search ends after this many threads, even if it is empty, so that an outdated search stops. */
const MAX_SEARCHED = 200;
const SEARCHED_AT_ONCE = 50;

interface Query {
  query: string;
  archived: boolean;
  cursor?: string;
}

type Found = { thread: ThreadInfo; snippet?: string }[];

const titleOf = ({ name, preview }: ThreadInfo) => name ?? titleFrom(preview);

async function drafts(session: Session, phrase: Phrase): Promise<HistoryEntry[]> {
  const entries = session.record.value.drafts.toReversed().map(async (key) => {
    await session.threads.all.find((thread) => thread.key === key)?.draft.flush();
    const store = session.store.thread(key);
    const [draft, outbox] = await Promise.all([readDraft(store), readOutbox(store)]);
    const texts = [...outbox, draft].flatMap(({ text, attachments }) => [
      text,
      ...attachments.map(({ label }) => label),
    ]);
    const text = texts.filter(Boolean).join("\n");
    return text && phrase.isIn(text) ? [{ key, title: titleFrom(text) }] : [];
  });
  return (await Promise.all(entries)).flat();
}

/** A page of this folder's threads, newest first, whichever client or provider they began with. */
export async function listHistory(
  session: Session,
  { query, archived, cursor }: Query,
): Promise<HistoryPage> {
  const phrase = new Phrase(query.trim());
  const { connection } = await session.server.connect();
  const cwd = [...new Set([session.folder, session.openedAs])];
  const filter: Omit<RequestParams["thread/search"], "searchTerm"> = {
    archived,
    sortKey: "updated_at",
    sourceKinds: ["cli", "vscode", "exec", "appServer", "unknown"],
  };

  async function list(cursor: string | undefined, limit: number): Promise<[Found, string | undefined]> {
    const { data, nextCursor } = await connection.request("thread/list", {
      ...filter,
      cwd,
      modelProviders: [],
      cursor,
      limit,
    });
    return [data.map((thread) => ({ thread })), nextCursor ?? undefined];
  }

  async function search(): Promise<[Found, string | undefined]> {
    const leads = findLeads(connection, { ...filter, searchTerm: phrase.text }, cwd).catch(skip);
    async function snippetIn(thread: ThreadInfo): Promise<string | undefined> {
      const { id, historyMode } = thread;
      const indexed = historyMode === "legacy" ? undefined : await findInIndex(connection, id, phrase);
      return indexed ?? ((await leads)?.(thread) ? findByReading(connection, id, phrase) : undefined);
    }

    const found: Found = [];
    let next = cursor;
    for (
      let searched = 0;
      searched < MAX_SEARCHED && found.length < PAGE_SIZE;
      searched += SEARCHED_AT_ONCE
    ) {
      const [listed, after] = await list(next, SEARCHED_AT_ONCE);
      const matches = listed.map(async ({ thread }) => {
        if (phrase.isIn(titleOf(thread))) return [{ thread }];
        const snippet = await snippetIn(thread).catch(skip);
        return snippet ? [{ thread, snippet }] : [];
      });
      found.push(...(await Promise.all(matches)).flat());
      if (!(next = after)) break;
    }
    return [found, next];
  }

  /** One thread that cannot be read must not hide the others. */
  function skip(error: unknown): undefined {
    session.log.warn(`A search of the history is incomplete: ${errorMessage(error)}`);
    return undefined;
  }

  const [found, next] = await (phrase.text ? search() : list(cursor, PAGE_SIZE));
  const threads = await Promise.all(
    found.map(async ({ thread, snippet }) => ({
      key: await session.store.keyOf(thread.id),
      title: titleOf(thread) || "Untitled",
      updatedAt: thread.updatedAt * 1000,
      snippet,
    })),
  );
  const unsent = cursor || archived ? [] : await drafts(session, phrase);
  return {
    entries: [...unsent.filter(({ key }) => !threads.some((each) => each.key === key)), ...threads],
    cursor: next,
  };
}
