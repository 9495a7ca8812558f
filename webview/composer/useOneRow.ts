import { useLayoutEffect, useRef } from "preact/hooks";

/** What the toolbar does without as it runs out of room, the least missed first. The style sheet knows each. */
const SPARED = [
  "captions",
  "family",
  "access-noun",
  "access-name",
  "chevrons",
  "effort-noun",
  "model-end",
  "effort-end",
];

/** Keeps the toolbar on one row. It is measured, since the room that it needs depends on the font and the names. */
export function useOneRow() {
  const toolbar = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const row = toolbar.current;
    if (!row) return;
    const fit = () => {
      for (let count = 0; count <= SPARED.length; count++) {
        row.dataset.without = SPARED.slice(0, count).join(" ");
        if (row.scrollWidth <= row.clientWidth) return;
      }
    };
    const [sizes, contents] = [new ResizeObserver(fit), new MutationObserver(fit)];
    sizes.observe(row);
    contents.observe(row, { subtree: true, childList: true, characterData: true });
    return () => {
      sizes.disconnect();
      contents.disconnect();
    };
  }, []);
  return toolbar;
}
