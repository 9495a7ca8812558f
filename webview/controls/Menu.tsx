import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Exact } from "./Exact";
import { Icon } from "./Icon";
import { onKeys, roveFocus } from "./keys";
import { isWhole, type Placement, placeMenu } from "./placeMenu";

export interface MenuItem {
  label: string;
  /** A few words beside the label. */
  note?: string;
  /** An explanation under the label. */
  detail?: string;
  icon?: string;
  enabled?: boolean;
  /** Set on each of several alternatives. */
  selected?: boolean;
  /** Set on a switch. */
  checked?: boolean;
  /** It grants a standing right, so it can be chosen only while all of its explanation is on screen. */
  grants?: boolean;
  run: () => void;
}

interface ListProps extends Partial<Placement> {
  label: string;
  groups: MenuItem[][];
  /** A heading for each group. */
  headings?: string[];
}

const ITEMS = "[role^=menuitem]:enabled";

function Item({ item, close }: { item: MenuItem; close: () => void }) {
  const { label, detail, selected, checked, grants } = item;
  const button = useRef<HTMLButtonElement>(null);
  const [cutOff, setCutOff] = useState(false);
  useLayoutEffect(() => {
    if (!grants || !button.current) return;
    const observer = new IntersectionObserver(
      (entries) => setCutOff((entries.at(-1)?.intersectionRatio ?? 0) < 0.999),
      { threshold: 0.999 },
    );
    observer.observe(button.current);
    return () => observer.disconnect();
  }, [grants]);

  const choose = (element: HTMLElement) => {
    // Measured now, since the observer is a frame behind.
    const menu = element.closest("[role=menu]");
    if (grants && !(menu && isWhole(element, menu))) return element.scrollIntoView({ block: "nearest" });
    close();
    item.run();
  };
  const note = cutOff ? "needs more room" : item.note;
  const on = selected ?? checked;
  const icon = on ? "check" : (item.icon ?? (on === false && "blank"));
  return (
    <button
      ref={button}
      role={on === undefined ? "menuitem" : selected === undefined ? "menuitemcheckbox" : "menuitemradio"}
      aria-checked={on}
      aria-disabled={cutOff || undefined}
      title={cutOff ? "Scroll, or make the panel larger, to read all of this first" : undefined}
      disabled={item.enabled === false}
      onPointerMove={({ currentTarget }) => currentTarget.focus({ preventScroll: true })}
      onClick={({ currentTarget }) => choose(currentTarget)}
    >
      {icon && <Icon name={icon} />}
      <span class="menu-text">
        <span class="menu-label">{label}</span>
        {note && <span class="menu-note">{note}</span>}
        {detail && <span class="menu-detail">{grants ? <Exact text={detail} /> : detail}</span>}
      </span>
    </button>
  );
}

function List(props: ListProps & { close: () => void; dismiss: () => void }) {
  const { label, groups, headings, side = "below", align = "end", close, dismiss } = props;
  const list = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const menu = list.current;
    const button = menu?.previousElementSibling;
    if (!menu || !button) return;
    const place = () => placeMenu(menu, button, { side, align });
    // In the top layer, nothing that scrolls or sticks around the button can clip it.
    menu.showPopover();
    place();
    const chosen = menu.querySelector<HTMLElement>("[role=menuitemradio][aria-checked=true]:enabled");
    (chosen ?? menu.querySelector<HTMLElement>(ITEMS))?.focus();

    const sizes = new ResizeObserver(place);
    for (const box of [document.body, ...menu.children]) sizes.observe(box);
    const leftBehind = ({ target }: Event) => target instanceof Node && target.contains(button) && place();
    window.addEventListener("scroll", leftBehind, true);
    return () => {
      sizes.disconnect();
      window.removeEventListener("scroll", leftBehind, true);
    };
  }, [side, align]);

  const focusAt = (index: number) => () =>
    [...(list.current?.querySelectorAll<HTMLElement>(ITEMS) ?? [])].at(index)?.focus();
  const keys = onKeys({
    Escape: close,
    Tab: close,
    ArrowDown: roveFocus(ITEMS, 1),
    ArrowUp: roveFocus(ITEMS, -1),
    Home: focusAt(0),
    End: focusAt(-1),
  });
  return (
    <div
      ref={list}
      class="menu"
      popover="manual"
      role="menu"
      aria-label={label}
      onKeyDown={keys}
      onFocusOut={({ currentTarget, relatedTarget }) => {
        if (!currentTarget.contains(relatedTarget as Node | null)) dismiss();
      }}
    >
      {groups.map(
        (items, index) =>
          items.length > 0 && (
            <div role="group" aria-label={headings?.[index]}>
              {headings?.[index] && (
                <div class="menu-heading" aria-hidden>
                  {headings[index]}
                </div>
              )}
              {items.map((item) => (
                <Item item={item} close={close} />
              ))}
            </div>
          ),
      )}
    </div>
  );
}

interface MenuProps extends ListProps {
  /** What is chosen now, for the button's name. */
  value?: string;
  /** A second line for the button's tooltip. */
  hint?: string;
  class?: string;
  /** What the button shows. */
  children?: ComponentChildren;
}

/** A button that opens a menu. */
export function Menu({ value, hint, class: kind = "icon-button", children, ...list }: MenuProps) {
  const [open, setOpen] = useState(false);
  const button = useRef<HTMLButtonElement>(null);
  const close = () => {
    button.current?.focus();
    setOpen(false);
  };
  const name = value ? `${list.label}: ${value}` : list.label;
  return (
    // While it is open the focus stays put, since losing it closes the menu before the click arrives.
    <div class="menu-anchor" onMouseDown={(event) => open && event.preventDefault()}>
      <button
        ref={button}
        class={kind}
        aria-label={name}
        title={hint ? `${name}\n${hint}` : name}
        aria-haspopup="menu"
        aria-expanded={open}
        onClick={() => (open ? close() : setOpen(true))}
        onKeyDown={onKeys({ ArrowDown: () => setOpen(true), ArrowUp: () => setOpen(true) })}
      >
        {children ?? <Icon name="ellipsis" />}
      </button>
      {open && <List {...list} close={close} dismiss={() => setOpen(false)} />}
    </div>
  );
}
