import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { IconButton } from "../controls/Icon";
import { onKeys } from "../controls/keys";
import { useQuery } from "../controls/useQuery";
import { ask } from "../host";
import { pane, scrollTarget, show, view } from "../state";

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

async function reveal(id: string, query: string): Promise<Element | null> {
  await ask("reveal", { id });
  await new Promise(requestAnimationFrame);
  const row = document.querySelector(`[data-row="${CSS.escape(id)}"]`);
  if (!row) return null;
  const ranges = rangesIn(row, query);
  for (const details of row.querySelectorAll("details")) {
    details.open ||= ranges.some((range) => range.intersectsNode(details));
  }
  CSS.highlights.set("match", new Highlight(...ranges));
  return ranges[0]?.startContainer.parentElement ?? row;
}

export function Find() {
  const input = useRef<HTMLInputElement>(null);
  const [query, setQuery] = useState("");
  /** Counted from the newest match. */
  const [back, setBack] = useState(0);
  const matches = useQuery(
    async () => (query.trim() ? ask("find", { query }) : undefined),
    [query, view.key.value],
    150,
  );
  const count = matches?.rowIds.length ?? 0;
  const current = matches?.rowIds.at(-1 - back);

  useLayoutEffect(() => input.current?.select(), [pane.value]);
  useEffect(() => {
    if (current) scrollTarget.value = { to: () => reveal(current, query) };
    return () => void CSS.highlights.delete("match");
  }, [matches, current]);

  const step = (by: number) => setBack(count ? (back + by + count) % count : 0);
  const close = () => show("composer");
  return (
    <div class="find" role="search" onKeyDown={onKeys({ Escape: close })}>
      <input
        ref={input}
        aria-label="Find in thread"
        placeholder="Find in messages"
        value={query}
        onInput={({ currentTarget }) => {
          setQuery(currentTarget.value);
          setBack(0);
        }}
        onKeyDown={onKeys({ Enter: ({ shiftKey }) => step(shiftKey ? -1 : 1) })}
      />
      <span class="quiet" role="status">
        {matches && (count ? `${count - back} of ${count}${matches.capped ? "+" : ""}` : "No results")}
      </span>
      <IconButton
        icon="arrow-up"
        label="Earlier match"
        repeatable
        disabled={!count}
        onClick={() => step(1)}
      />
      <IconButton
        icon="arrow-down"
        label="Later match"
        repeatable
        disabled={!count}
        onClick={() => step(-1)}
      />
      <IconButton icon="close" label="Close find" onClick={close} />
    </div>
  );
}
