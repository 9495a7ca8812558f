import { useLayoutEffect } from "preact/hooks";
import type { Pane } from "../../src/messages/actions";
import { pane } from "../state";

/** Focuses an element each time that its pane is asked for. */
export function useFocusFor(name: Pane, element: () => HTMLElement | null | undefined): void {
  const asked = pane.value;
  useLayoutEffect(() => {
    if (asked.name !== name) return;
    const focus = () => element()?.focus();
    if (document.hasFocus()) return focus();
    // Focusing now could take the focus from the editor. After a command, the panel is about to be given it.
    window.addEventListener("focus", focus, { once: true });
    return () => window.removeEventListener("focus", focus);
  }, [asked]);
}
