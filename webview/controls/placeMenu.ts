const MARGIN = 4;
/** With less room than this beside its button, a long menu covers the button instead. */
const ENOUGH = 200;

export interface Placement {
  side: "above" | "below";
  /** The edge that the menu shares with its button. */
  align: "start" | "end";
}

/** Puts a menu beside its button, and wholly inside the panel, which a webview cannot draw beyond. */
export function placeMenu(menu: HTMLElement, button: Element, { side, align }: Placement): void {
  const anchor = button.getBoundingClientRect();
  const above = anchor.top - 2 * MARGIN;
  const below = innerHeight - anchor.bottom - 2 * MARGIN;
  const wanted = menu.scrollHeight + menu.offsetHeight - menu.clientHeight;
  const up = (side === "above" ? above : below) >= wanted ? side === "above" : above > below;
  const tallest = Math.max(...[...menu.querySelectorAll("button")].map((item) => item.offsetHeight));
  const room = up ? above : below;
  const cramped = room < Math.min(wanted, Math.max(ENOUGH, tallest + 4 * MARGIN));
  menu.style.maxHeight = `${cramped ? innerHeight - 2 * MARGIN : room}px`;

  const { width, height } = menu.getBoundingClientRect();
  const within = (start: number, spare: number) => `${Math.max(MARGIN, Math.min(start, spare - MARGIN))}px`;
  menu.style.top = within(up ? anchor.top - MARGIN - height : anchor.bottom + MARGIN, innerHeight - height);
  menu.style.left = within(align === "start" ? anchor.left : anchor.right - width, innerWidth - width);
}

/** Whether all of an item is on screen. */
export function isWhole(item: Element, menu: Element): boolean {
  const [inner, outer] = [item.getBoundingClientRect(), menu.getBoundingClientRect()];
  return inner.top >= Math.max(outer.top, 0) && inner.bottom <= Math.min(outer.bottom, innerHeight);
}
