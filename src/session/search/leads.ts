import { isSamePath } from "../../base/paths";
import type { RequestParams } from "../../protocol/requests";
import type { ThreadInfo } from "../../protocol/threads";
import type { Connection } from "../../server/connection";

const MAX_PAGES = 5;

/**
 * Returns a test for the threads that are worth reading in full. Codex does not index its commentary between
 * steps, or legacy threads. `thread/search` covers both, but its hits are only candidates, since it also
 * matches everything that the model was told, such as AGENTS.md and the paths of images.
 */
export async function findLeads(
  connection: Connection,
  search: RequestParams["thread/search"],
  folders: string[],
): Promise<(thread: ThreadInfo) => boolean> {
  const hits: { thread: ThreadInfo; snippet: string }[] = [];
  let cursor: string | undefined;
  for (let pages = 0; pages < MAX_PAGES; pages++) {
    const { data, nextCursor } = await connection.request("thread/search", { ...search, cursor, limit: 100 });
    hits.push(...data);
    if (!(cursor = nextCursor ?? undefined)) break;
  }

  const ids = new Set(hits.map(({ thread }) => thread.id));
  const unsearchedUpTo = (cursor ? hits.at(-1)?.thread.updatedAt : undefined) ?? 0;
  const copies = new Map<string, number>();
  for (const { snippet } of hits) copies.set(snippet, (copies.get(snippet) ?? 0) + 1);
  // A snippet found in several threads is probably shared context, so skip it. Match threads by preview,
  // because Codex does not search what a fork inherited, and a fork has the same preview as its source.
  const previews = new Set(
    hits
      .filter(({ snippet }) => copies.get(snippet) === 1)
      .filter(({ thread }) => folders.some((folder) => isSamePath(folder, thread.cwd)))
      .map(({ thread }) => thread.preview),
  );

  return ({ id, historyMode, preview, updatedAt }) =>
    historyMode === "legacy" ? ids.has(id) || updatedAt <= unsearchedUpTo : previews.has(preview);
}
