import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Icon } from "./Icon";

interface Props {
  summary: ComponentChildren;
  /** Stands in the arrow's place until the line is pointed at. */
  icon?: string;
  /** Whether it is open, until the user opens or closes it. */
  open?: boolean;
  /** Shown below the line while it is closed. */
  preview?: ComponentChildren;
  /** Called only while open, so that closed rows cost nothing. */
  children: () => ComponentChildren;
}

/** A summary line that expands to show its details. */
export function Disclosure({ summary, icon, open: initial = false, preview, children }: Props) {
  const [chosen, setOpen] = useState<boolean>();
  const open = chosen ?? initial;
  return (
    <div>
      <button class={icon ? "line with-icon" : "line"} aria-expanded={open} onClick={() => setOpen(!open)}>
        <Icon name={open ? "chevron-down" : "chevron-right"} />
        {icon && <Icon name={icon} />}
        {summary}
      </button>
      {open ? <div class="disclosed">{children()}</div> : preview}
    </div>
  );
}
