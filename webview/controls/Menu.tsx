import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { IconButton } from "./Icon";
import { onKeys, roveFocus } from "./keys";

export interface MenuItem {
  label: string;
  enabled: boolean;
  run: () => void;
}

const ITEMS = "[role=menuitem]:enabled";

export function Menu({ label, groups }: { label: string; groups: MenuItem[][] }) {
  const [open, setOpen] = useState(false);
  const root = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => root.current?.querySelector<HTMLElement>(ITEMS)?.focus(), [open]);

  const close = () => {
    root.current?.querySelector("button")?.focus();
    setOpen(false);
  };

  return (
    <div
      class="menu-anchor"
      ref={root}
      onFocusOut={({ relatedTarget }) => {
        if (!root.current?.contains(relatedTarget as Node | null)) setOpen(false);
      }}
      onKeyDown={onKeys({ Escape: close, ArrowDown: roveFocus(ITEMS, 1), ArrowUp: roveFocus(ITEMS, -1) })}
    >
      <IconButton
        icon="ellipsis"
        label={label}
        aria-haspopup="menu"
        aria-expanded={open}
        onClick={() => setOpen(!open)}
      />
      {open && (
        <div class="menu" role="menu" aria-label={label}>
          {groups.map((items) => (
            <div role="group">
              {items.map((item) => (
                <button
                  role="menuitem"
                  disabled={!item.enabled}
                  onClick={() => {
                    close();
                    item.run();
                  }}
                >
                  {item.label}
                </button>
              ))}
            </div>
          ))}
        </div>
      )}
    </div>
  );
}
