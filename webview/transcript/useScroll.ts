import { useSignalEffect } from "@preact/signals";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { MAX_ROWS } from "../../src/messages/limits";
import { act, ask } from "../host";
import { rows, scrollTarget, type Seek, view } from "../state";

const AT_END_PX = 12;
const NEAR_EDGE_PX = 400;

const rowElements = (box: HTMLElement) => [...box.querySelectorAll<HTMLElement>("[data-row]")];

/** A row, and how far its top is from the top of the transcript's box. */
interface Position {
  id: string;
  offset: number;
}

/** By thread, where the user was reading when they left it. A thread that was at its end has none. */
const leftAt = new Map<string, Position | undefined>();

class Scroller {
  following = true;
  private rowChanges = 0;
  private lastTop = 0;
  private width = 0;
  /** The topmost row in view, which stays put as rows come and go around it. */
  private anchor: { element: HTMLElement; offset: number } | undefined;
  /** The position to go back to, while its row is still loading. */
  private awaited: Position | undefined;

  constructor(
    private readonly box: HTMLElement,
    private readonly onFollow: (following: boolean) => void,
  ) {}

  get position(): Position | undefined {
    const id = this.anchor?.element.dataset.row;
    return this.awaited ?? (this.anchor && id ? { id, offset: this.anchor.offset } : undefined);
  }

  /** Goes back to where the user was reading, or to the end if that row is gone. */
  async resume(position: Position): Promise<void> {
    this.awaited = position;
    this.onFollow((this.following = false));
    await this.changeRows(async () => {
      await ask("scroll", { to: "back" });
      await new Promise(requestAnimationFrame);
    });
    this.settle();
    if (this.awaited === position && this.box.isConnected) await this.goTo("end");
  }

  scrolled(): void {
    const { scrollTop, scrollHeight, clientHeight, clientWidth } = this.box;
    // After a change of width the browser scrolled, not the user. `settle` corrects the position.
    if (!clientWidth || clientWidth !== this.width) return;
    const atEnd = scrollHeight - scrollTop - clientHeight < AT_END_PX;
    if (atEnd && !this.rowChanges && !view.hasLater.peek() && !this.selecting()) this.follow(true);
    else if (!atEnd && scrollTop < this.lastTop) this.follow(false);
    this.mark();
    void this.page();
  }

  /** Restores the scroll position after the content or the panel has changed size. */
  settle(): void {
    const resized = this.width !== this.box.clientWidth;
    this.width = this.box.clientWidth;
    if (!this.width) return;
    if (resized) this.lastTop = this.box.scrollTop;
    if (this.selecting()) this.follow(false);
    const element = this.awaited && rowElements(this.box).find((row) => row.dataset.row === this.awaited?.id);
    if (element && this.awaited) {
      this.box.scrollTop = element.offsetTop - this.awaited.offset;
      this.awaited = undefined;
    } else if (this.following) this.box.scrollTop = this.box.scrollHeight;
    else if (this.anchor?.element.isConnected) {
      const top = this.anchor.element.offsetTop - this.anchor.offset;
      const moved = top - this.lastTop;
      if (Math.abs(moved) >= 1) this.box.scrollTop += moved;
    }
    this.mark();
    void this.page();
  }

  /** A line is about to open or close. It stays under the pointer, though the view was following the end. */
  hold(line: Element): void {
    const element = line.closest<HTMLElement>("[data-row]");
    if (!element) return;
    this.follow(false);
    this.lastTop = this.box.scrollTop;
    this.anchor = { element, offset: element.offsetTop - this.lastTop };
  }

  async goTo(target: "end" | Seek): Promise<void> {
    this.awaited = undefined;
    this.follow(target === "end");
    if (target === "end") this.box.scrollTop = this.box.scrollHeight;
    else this.centre(await this.changeRows(target));
    this.mark();
  }

  /** `scrollIntoView` would shift VS Code's own frame around the page too. */
  private centre(target: Element | Range | null): void {
    if (!target) return;
    const [inner, outer] = [target.getBoundingClientRect(), this.box.getBoundingClientRect()];
    this.box.scrollTop += inner.top - outer.top - Math.max(0, outer.height - inner.height) / 2;
  }

  /** Waits while the host changes the loaded rows. Meanwhile, being at the end does not turn on following. */
  private async changeRows<T>(move: () => Promise<T>): Promise<T> {
    this.rowChanges++;
    return move().finally(() => this.rowChanges--);
  }

  private follow(following: boolean): void {
    if (following === this.following) return;
    this.following = following;
    this.onFollow(following);
    act("scroll", { to: following ? "end" : "here" });
  }

  private selecting(): boolean {
    const selection = getSelection();
    return (
      view.turn.peek() !== null && selection?.isCollapsed === false && this.box.contains(selection.anchorNode)
    );
  }

  private mark(): void {
    const top = (this.lastTop = this.box.scrollTop);
    const element = this.following
      ? undefined
      : rowElements(this.box).find((row) => row.offsetTop + row.offsetHeight > top);
    this.anchor = element && { element, offset: element.offsetTop - top };
  }

  private async page(): Promise<void> {
    const { scrollTop, scrollHeight, clientHeight } = this.box;
    if (this.rowChanges || !clientHeight) return;
    if (this.following && view.hasLater.peek()) {
      await this.changeRows(() => ask("scroll", { to: "end" }));
      return;
    }
    const nearTop = scrollTop < NEAR_EDGE_PX;
    const nearEnd = scrollHeight - scrollTop - clientHeight < NEAR_EDGE_PX;
    // If all rows that fit are near both edges, load no more, or paging would swing between the two.
    const to =
      view.hasLater.peek() && nearEnd
        ? !nearTop && "later"
        : view.hasEarlier.peek() && nearTop && !(nearEnd && rows.peek().length >= MAX_ROWS) && "earlier";
    if (to) await this.changeRows(() => ask("scroll", { to }));
  }
}

/** Follows the stream while the user is at the end, and pages rows in and out as they scroll. */
export function useScroll() {
  const scroller = useRef<HTMLDivElement>(null);
  const control = useRef<Scroller>(null);
  const [following, setFollowing] = useState(true);

  useLayoutEffect(() => {
    const box = scroller.current;
    if (!box) return;
    const created = (control.current = new Scroller(box, setFollowing));
    const key = view.key.peek();
    const position = leftAt.get(key);
    if (position) void created.resume(position);
    box.addEventListener("scroll", () => created.scrolled(), { passive: true });
    const observer = new ResizeObserver(() => created.settle());
    for (const element of [box, ...box.children]) observer.observe(element);
    const clicked = ({ target }: Event) => {
      const line = target instanceof Element && target.closest("[aria-expanded]");
      if (line) created.hold(line);
      const selection = getSelection();
      const read = line || (selection?.isCollapsed === false && selection.anchorNode?.parentElement);
      const id = read && read.closest<HTMLElement>("[data-row]")?.dataset.row;
      if (id && view.turn.peek()) act("lookAt", { id });
    };
    box.addEventListener("click", clicked, { capture: true });
    // If the end is still in view afterwards, following resumes.
    const toggles = new MutationObserver(() => {
      created.settle();
      created.scrolled();
    });
    toggles.observe(box, { subtree: true, attributeFilter: ["aria-expanded"] });
    return () => {
      leftAt.set(key, created.position);
      [observer, toggles].forEach((each) => each.disconnect());
    };
  }, []);
  // Rows can be swapped for others of the same height, which no observer sees.
  useLayoutEffect(() => control.current?.settle(), [rows.value[0]?.id]);
  useSignalEffect(() => {
    const target = scrollTarget.value;
    if (target) void control.current?.goTo(target.to);
    scrollTarget.value = undefined;
  });

  return { scroller, following, jumpToEnd: () => void control.current?.goTo("end") };
}
