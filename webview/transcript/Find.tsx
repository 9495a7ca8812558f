import { signal } from "@preact/signals";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { IconButton } from "../controls/Icon";
import { onKeys } from "../controls/keys";
import { useQuery } from "../controls/useQuery";
import { ask } from "../host";
import { foundRow, pane, scrollTarget, show, view } from "../state";
import { beside, countIn, numberOf } from "./matches";

function rangesIn(row: Element, query: string): Range[] {
  const pattern = new RegExp(query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "giu");
  const walker = document.createTreeWalker(row, NodeFilter.SHOW_TEXT);
  const ranges: Range[] = [];
  while (walker.nextNode()) {
    for (const { index, 0: found } of walker.currentNode.textContent?.matchAll(pattern) ?? []) {
      const range = new Range();
      range.setStart(walker.currentNode, index);
      range.setEnd(walker.currentNode, index + found.length);
      ranges.push(range);
    }
  }
  return ranges;
}

/** Draws the row, and marks its matches. */
async function reveal(id: string, query: string, back: number) {
  foundRow.value = id;
  await ask("reveal", { id });
  await new Promise(requestAnimationFrame);
  const row = document.querySelector(`[data-row="${CSS.escape(id)}"]`);
  const ranges = row ? rangesIn(row, query) : [];
  const current = ranges.at(-1 - back) ?? ranges[0];
  for (const details of row?.querySelectorAll("details") ?? []) {
    details.open ||= ranges.some((range) => range.intersectsNode(details));
  }
  // A code block or a table scrolls sideways by itself.
  const box = current?.startContainer.parentElement?.closest("pre, .table");
  if (current && box) {
    box.scrollLeft += current.getBoundingClientRect().x - box.getBoundingClientRect().x - box.clientWidth / 2;
  }
  return { row, ranges, current };
}

export function Find() {
  const input = useRef<HTMLInputElement>(null);
  const [query, setQuery] = useState("");
  const matches = useQuery(
    async () => (query.trim() ? ask("find", { query }) : undefined),
    [query, view.key.value],
    150,
  );
  /** Where the user has stepped to, and by id how many matches the rows on the way have turned out to show. */
  const [at, drawn] = useMemo(
    () => [signal({ row: (matches?.rows.length ?? 0) - 1, back: 0 }), signal<Record<string, number>>({})],
    [matches],
  );
  const rows = (matches?.rows ?? []).map(({ id, count }) => ({ id, count: drawn.value[id] ?? count }));
  const count = countIn(rows);

  useLayoutEffect(() => input.current?.select(), [pane.value]);
  useEffect(() => {
    const id = rows[at.value.row]?.id;
    if (!id) return;
    let wanted = true;
    const seek = async () => {
      const { row, ranges, current } = await reveal(id, query, at.value.back);
      if (!wanted) return null;
      drawn.value = { ...drawn.value, [id]: ranges.length || 1 };
      CSS.highlights.set("match", new Highlight(...ranges.filter((range) => range !== current)));
      if (current) CSS.highlights.set("current-match", new Highlight(current));
      return current ?? row;
    };
    scrollTarget.value = { to: seek };
    return () => {
      wanted = false;
      foundRow.value = undefined;
      CSS.highlights.clear();
    };
  }, [at.value]);

  const step = (by: 1 | -1) => (at.value = beside(rows, at.value, by));
  const close = () => show("composer");
  return (
    <div class="find" role="search" onKeyDown={onKeys({ Escape: close })}>
      <input
        ref={input}
        aria-label="Find in thread"
        placeholder="Find in messages"
        value={query}
        onInput={({ currentTarget }) => setQuery(currentTarget.value)}
        onKeyDown={onKeys({ Enter: ({ shiftKey }) => step(shiftKey ? 1 : -1) })}
      />
      <span class="quiet" role="status">
        {matches &&
          (count
            ? `${numberOf(rows, at.value).toLocaleString()} of ${count.toLocaleString()}${matches.capped ? "+" : ""}`
            : "No results")}
      </span>
      <IconButton
        icon="arrow-up"
        label="Earlier match"
        repeatable
        disabled={!count}
        onClick={() => step(-1)}
      />
      <IconButton
        icon="arrow-down"
        label="Later match"
        repeatable
        disabled={!count}
        onClick={() => step(1)}
      />
      <IconButton icon="close" label="Close find" onClick={close} />
    </div>
  );
}
