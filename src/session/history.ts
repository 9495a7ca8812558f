import { errorMessage } from "../base/errors";
import type { Log } from "../base/log";
import type { HistoryEntry, HistoryPage } from "../messages/actions";
import type { RequestParams } from "../protocol/requests";
import type { ThreadInfo } from "../protocol/threads";
import type { Connection } from "../server/connection";
import type { CodexServer } from "../server/server";
import { readDraft, readOutbox, type Thread, type ThreadStore, titleFrom } from "../threads";
import type { FolderRecord } from "./folderRecord";
import type { Stay } from "./moved/place";
import type { Whereabouts } from "./moved/whereabouts";
import { findByReading, findInIndex } from "./search/inThread";
import { findLeads } from "./search/leads";
import { Phrase } from "./search/phrase";
import type { Worktrees } from "./worktrees/worktrees";

const PAGE_SIZE = 30;
const RECENT = 5;
/** A page of a search ends after this many threads, even if it is empty, so that an outdated search stops. */
const MAX_SEARCHED = 200;
const SEARCHED_PER_REQUEST = 50;

interface Needs {
  server: Pick<CodexServer, "connect">;
  threads: { find(key: string): Thread | undefined };
  record: FolderRecord;
  store: ThreadStore;
  whereabouts: Pick<Whereabouts, "stays" | "owns">;
  worktrees: Pick<Worktrees, "all">;
  waitingIn: (key: string) => string[];
  log: Log;
}

interface Query {
  query: string;
  archived: boolean;
  cursor?: string;
}

interface Page {
  found: { thread: ThreadInfo; snippet?: string }[];
  next: string | undefined;
}

type Filter = Omit<RequestParams["thread/search"], "searchTerm">;

const newestFirst: Filter = {
  sortKey: "updated_at",
  sourceKinds: ["cli", "vscode", "exec", "appServer", "unknown"],
};

const titleOf = ({ name, preview }: ThreadInfo) => name ?? titleFrom(preview);

const cwdsOf = (stays: Stay[]) => [...new Set(stays.flatMap(({ cwds }) => cwds))];

/** Lists and searches a folder's threads, whichever client or provider they began with. */
export class History {
  constructor(private readonly needs: Needs) {}

  /** Newest first. The first page begins with the threads that have only a draft. */
  async page({ query, archived, cursor }: Query): Promise<HistoryPage> {
    const phrase = new Phrase(query.trim());
    const { connection } = await this.needs.server.connect();
    const filter = { ...newestFirst, archived };
    const { found, next } = await (phrase.text
      ? this.search(connection, filter, cursor, phrase)
      : this.list(connection, { ...filter, cursor, limit: PAGE_SIZE }));
    const unsent = cursor || archived ? [] : await this.drafts(phrase);
    return { entries: await this.entries(unsent, found), cursor: next };
  }

  /** The first few entries, for a thread's empty screen. The user has not asked for them, so it never rejects. */
  async recent(exceptKey: string, limit = RECENT): Promise<HistoryEntry[]> {
    try {
      const { connection } = await this.needs.server.connect();
      // Only Codex's index is read, since a scan of its files would compete with the first message.
      const { found } = await this.list(connection, { ...newestFirst, limit, useStateDbOnly: true });
      const entries = await this.entries(await this.drafts(new Phrase("")), found);
      return entries.filter(({ key }) => key !== exceptKey).slice(0, limit);
    } catch (error) {
      this.needs.log.debug(`The recent threads are not listed: ${errorMessage(error)}`);
      return [];
    }
  }

  /** A thread that began in a worktree is listed under that directory, also after it has gone. */
  private async stays(): Promise<Stay[]> {
    const { whereabouts, worktrees } = this.needs;
    return [...(await whereabouts.stays()), { cwds: worktrees.all.map(({ site }) => site.root), from: 0 }];
  }

  private async entries(unsent: HistoryEntry[], found: Page["found"]): Promise<HistoryEntry[]> {
    const threads = await Promise.all(
      found.map(async ({ thread, snippet }) => ({
        key: await this.needs.store.keyOf(thread.id),
        title: titleOf(thread) || "Untitled thread",
        updatedAt: thread.updatedAt * 1000,
        snippet,
      })),
    );
    return [...unsent.filter(({ key }) => !threads.some((each) => each.key === key)), ...threads];
  }

  private async list(connection: Connection, filter: Filter & { useStateDbOnly?: boolean }): Promise<Page> {
    const { whereabouts } = this.needs;
    const stays = await this.stays();
    const params = { ...filter, cwd: cwdsOf(stays), modelProviders: [] };
    const { data, nextCursor } = await connection.request("thread/list", params);
    const owned = await Promise.all(data.map((thread) => whereabouts.owns(thread, stays)));
    return {
      found: data.filter((_, at) => owned[at]).map((thread) => ({ thread })),
      next: nextCursor ?? undefined,
    };
  }

  private async search(
    connection: Connection,
    filter: Filter,
    cursor: string | undefined,
    phrase: Phrase,
  ): Promise<Page> {
    // One thread that cannot be read must not hide the others.
    const skip = (error: unknown): undefined => {
      this.needs.log.warn(`A search of the history is incomplete: ${errorMessage(error)}`);
    };
    const cwds = cwdsOf(await this.stays());
    const leads = findLeads(connection, { ...filter, searchTerm: phrase.text }, cwds).catch(skip);
    async function snippetIn(thread: ThreadInfo): Promise<string | undefined> {
      const { id, historyMode } = thread;
      const indexed = historyMode === "legacy" ? undefined : await findInIndex(connection, id, phrase);
      return indexed ?? ((await leads)?.(thread) ? findByReading(connection, id, phrase) : undefined);
    }

    const found: Page["found"] = [];
    let next = cursor;
    for (
      let searched = 0;
      searched < MAX_SEARCHED && found.length < PAGE_SIZE;
      searched += SEARCHED_PER_REQUEST
    ) {
      const listed = await this.list(connection, { ...filter, cursor: next, limit: SEARCHED_PER_REQUEST });
      const matches = listed.found.map(async ({ thread }) => {
        if (phrase.isIn(titleOf(thread))) return [{ thread }];
        const snippet = await snippetIn(thread).catch(skip);
        return snippet ? [{ thread, snippet }] : [];
      });
      found.push(...(await Promise.all(matches)).flat());
      if (!(next = listed.next)) break;
    }
    return { found, next };
  }

  private async drafts(phrase: Phrase): Promise<HistoryEntry[]> {
    const { record, threads, store, waitingIn } = this.needs;
    const entries = record.value.drafts.toReversed().map(async (key) => {
      await threads.find(key)?.draft.flush();
      const [draft, outbox] = await Promise.all([
        readDraft(store.thread(key)),
        readOutbox(store.thread(key)),
      ]);
      const texts = [...outbox, draft].flatMap(({ text, attachments }) => [
        text,
        ...attachments.map(({ label }) => label),
      ]);
      const text = [...waitingIn(key), ...texts].filter(Boolean).join("\n");
      return text && phrase.isIn(text) ? [{ key, title: titleFrom(text) }] : [];
    });
    return (await Promise.all(entries)).flat();
  }
}
