import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { HistoryEntry, HistoryPage, PanelCommand } from "../../src/messages/actions";
import { IconButton, Spinner } from "../controls/Icon";
import { onKeys, roveFocus } from "../controls/keys";
import { Pane } from "../controls/Pane";
import { useQuery } from "../controls/useQuery";
import { ask } from "../host";
import { pane, view } from "../state";
import { ThreadButton } from "./ThreadButton";

function Thread({
  entry,
  archived,
  onChanged,
}: {
  entry: HistoryEntry;
  archived: boolean;
  onChanged: () => void;
}) {
  const { key, updatedAt } = entry;
  const action = (icon: string, label: string, command: PanelCommand) => (
    <IconButton
      icon={icon}
      label={label}
      onClick={() => void ask("command", { command }, key).then(onChanged)}
    />
  );
  return (
    <li class="thread">
      <ThreadButton entry={entry} />
      <div class="hover-actions">
        {action("go-to-file", "Open in editor tab", "openInTab")}
        {updatedAt && action("edit", "Rename", "renameThread")}
        {updatedAt &&
          (archived
            ? action("reply", "Restore", "restoreThread")
            : action("archive", "Archive", "archiveThread"))}
        {action("trash", "Delete", "deleteThread")}
      </div>
    </li>
  );
}

const STOPS = "input, .thread-open";
/** A page of a search can be short or empty, so more are fetched until there are this many matches. */
const ENOUGH_MATCHES = 20;

export function History() {
  const [query, setQuery] = useState("");
  const [archived, setArchived] = useState(false);
  const [changes, setChanges] = useState(0);
  const [later, setLater] = useState<{ after: HistoryPage; pages: HistoryPage[] }>();
  const [loading, setLoading] = useState<HistoryPage>();
  const input = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => input.current?.focus(), [pane.value]);

  const first = useQuery(
    async () => {
      const page = await ask("history", { query, archived });
      return page && { ...page, query, archived };
    },
    [query, archived, changes, view.folder.value.name],
    query ? 200 : 0,
  );
  const latest = useRef(first);
  latest.current = first;
  const rest = later && later.after === first ? later.pages : [];
  const pages = first ? [first, ...rest] : [];
  const entries = new Map(pages.flatMap((page) => page.entries).map((entry) => [entry.key, entry]));
  const cursor = pages.at(-1)?.cursor;
  // What is listed may still be the answer to earlier typing.
  const current = first?.query === query && first.archived === archived;
  // Search again, since the list on screen may be for earlier typing.
  const openFirst = async () => {
    let page = await ask("history", { query, archived });
    while (page?.cursor && !page.entries.length) {
      page = await ask("history", { query, archived, cursor: page.cursor });
    }
    const [found] = page?.entries ?? [];
    if (found) await ask("openThread", {}, found.key);
  };
  const loadMore = async () => {
    if (!first) return;
    setLoading(first);
    const page = await ask("history", { query: first.query, archived: first.archived, cursor });
    setLoading((listed) => (listed === first ? undefined : listed));
    if (page && latest.current === first) setLater({ after: first, pages: [...rest, page] });
  };
  useEffect(() => {
    if (current && query && cursor && entries.size < ENOUGH_MATCHES) void loadMore();
  }, [first, cursor, current]);

  return (
    <Pane
      title={archived ? "Archived threads" : "History"}
      actions={
        <IconButton
          icon="archive"
          label="Show archived threads"
          aria-pressed={archived}
          onClick={() => setArchived(!archived)}
        />
      }
    >
      <div
        class="pane-body history"
        onKeyDown={onKeys({ ArrowDown: roveFocus(STOPS, 1), ArrowUp: roveFocus(STOPS, -1) })}
      >
        <input
          ref={input}
          aria-label="Search threads"
          placeholder="Search titles and messages"
          value={query}
          onInput={({ currentTarget }) => setQuery(currentTarget.value)}
          onKeyDown={onKeys({ Enter: () => void openFirst() })}
        />
        {first && !entries.size && !cursor && (
          <p class="quiet more">{query ? "No thread matches." : "No threads here yet."}</p>
        )}
        <ul aria-label="Threads">
          {[...entries.values()].map((entry) => (
            <Thread
              key={entry.key}
              entry={entry}
              archived={archived}
              onChanged={() => setChanges((count) => count + 1)}
            />
          ))}
        </ul>
        {(!first || loading === first) && (
          <div class="more">
            <Spinner label="Loading" />
          </div>
        )}
        {cursor && (
          <button class="link more" onClick={() => void loadMore()}>
            Show more
          </button>
        )}
      </div>
    </Pane>
  );
}
