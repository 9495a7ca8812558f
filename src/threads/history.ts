import { isSamePath } from "../base/paths";
import type { HistoryEntry, HistoryPage } from "../messages/actions";
import type { RequestParams } from "../protocol/requests";
import type { ThreadInfo } from "../protocol/threads";
import { readDraft } from "./outbox/draft";
import { titleFrom } from "./outbox/messageInput";
import { readOutbox } from "./outbox/outbox";
import type { Session } from "./session";

const PAGE_SIZE = 30;
/** Codex searches every folder's threads, so it can take several of its pages to fill one of ours. */
const MAX_SEARCH_PAGES = 10;

interface Query {
  query: string;
  archived: boolean;
  cursor?: string;
}

type Found = { thread: ThreadInfo; snippet?: string }[];

async function drafts(session: Session, query: string): Promise<HistoryEntry[]> {
  const entries = session.record.value.drafts.toReversed().map(async (key) => {
    await session.threads.all.find((thread) => thread.key === key)?.draft.flush();
    const store = session.store.thread(key);
    const [draft, outbox] = await Promise.all([readDraft(store), readOutbox(store)]);
    const texts = [...outbox, draft].flatMap(({ text, attachments }) => [
      text,
      ...attachments.map(({ label }) => label),
    ]);
    const text = texts.filter(Boolean).join("\n");
    return text && text.toLowerCase().includes(query.toLowerCase()) ? [{ key, title: titleFrom(text) }] : [];
  });
  return (await Promise.all(entries)).flat();
}

/** A page of this folder's threads, newest first, whichever client or provider they began with. */
export async function listHistory(
  session: Session,
  { query: raw, archived, cursor }: Query,
): Promise<HistoryPage> {
  const query = raw.trim();
  const { connection } = await session.server.connect();
  const cwd = [...new Set([session.folder, session.openedAs])];
  const filter: Omit<RequestParams["thread/search"], "searchTerm"> = {
    archived,
    limit: PAGE_SIZE,
    sortKey: "updated_at",
    sourceKinds: ["cli", "vscode", "exec", "appServer", "unknown"],
  };

  async function list(more: Partial<RequestParams["thread/list"]>): Promise<[Found, string | undefined]> {
    const { data, nextCursor } = await connection.request("thread/list", {
      ...filter,
      cwd,
      modelProviders: [],
      ...more,
    });
    return [data.map((thread) => ({ thread })), nextCursor ?? undefined];
  }

  async function search(): Promise<[Found, string | undefined]> {
    const found: Found = cursor ? [] : (await list({ searchTerm: query, limit: 100 }))[0];
    let next = cursor;
    for (let pages = 0, hits = 0; pages < MAX_SEARCH_PAGES && hits < PAGE_SIZE; pages++) {
      const { data, nextCursor } = await connection.request("thread/search", {
        ...filter,
        searchTerm: query,
        cursor: next,
      });
      const ours = data.filter(({ thread }) => cwd.some((folder) => isSamePath(folder, thread.cwd)));
      found.push(...ours);
      hits += ours.length;
      if (!(next = nextCursor ?? undefined)) break;
    }
    return [[...new Map(found.map((each) => [each.thread.id, each])).values()], next];
  }

  const [found, next] = await (query ? search() : list({ cursor }));
  const threads = await Promise.all(
    found.map(async ({ thread, snippet }) => ({
      key: await session.store.keyOf(thread.id),
      title: thread.name ?? (titleFrom(thread.preview) || "Untitled"),
      updatedAt: thread.updatedAt * 1000,
      snippet: snippet?.slice(0, 200),
    })),
  );
  const unsent = cursor || archived ? [] : await drafts(session, query);
  return {
    entries: [...unsent.filter(({ key }) => !threads.some((each) => each.key === key)), ...threads],
    cursor: next,
  };
}
