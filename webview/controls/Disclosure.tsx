import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Icon } from "./Icon";

interface Props {
  summary: ComponentChildren;
  /** Whether it is open, until the user opens or closes it. */
  open?: boolean;
  /** Called only while open, so that closed rows cost nothing. */
  children: () => ComponentChildren;
}

/** A summary line that expands to show its details. */
export function Disclosure({ summary, open: initial = false, children }: Props) {
  const [chosen, setOpen] = useState<boolean>();
  const open = chosen ?? initial;
  return (
    <div>
      <button class="line" aria-expanded={open} onClick={() => setOpen(!open)}>
        <Icon name={open ? "chevron-down" : "chevron-right"} />
        {summary}
      </button>
      {open && <div class="disclosed">{children()}</div>}
    </div>
  );
}
