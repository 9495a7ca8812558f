/** Return false to leave the key to the browser. */
type KeyHandlers = Partial<Record<string, (event: KeyboardEvent) => unknown>>;

/** Every key handler in the panel is made here, so that none acts on a key that belongs to an IME. */
export function onKeys(handlers: KeyHandlers): (event: KeyboardEvent) => void {
  return (event) => {
    // eslint-disable-next-line @typescript-eslint/no-deprecated -- Safari ends the composition before its last key, and says so only here
    if (event.isComposing || event.keyCode === 229) return;
    const handler = handlers[event.key];
    if (!handler || handler(event) === false) return;
    event.preventDefault();
    event.stopPropagation();
  };
}

/**
 * Returns a key handler that moves the focus to the next or previous match of `selector` inside its element.
 */
export function roveFocus(selector: string, step: 1 | -1): (event: KeyboardEvent) => void {
  return ({ currentTarget }) => {
    const items = [...(currentTarget as HTMLElement).querySelectorAll<HTMLElement>(selector)];
    const at = items.findIndex((item) => item === document.activeElement);
    items.at((at + step) % items.length)?.focus();
  };
}

export const modifier = navigator.userAgent.includes("Mac") ? "Cmd" : "Ctrl";

/** With Ctrl alone, or on macOS with Cmd alone. */
export const isShortcut = ({ ctrlKey, metaKey, altKey, shiftKey }: KeyboardEvent): boolean =>
  (modifier === "Cmd" ? metaKey : ctrlKey) && !altKey && !shiftKey;

/** The manifest's keys for answering a request. An extension is not told of the user's own. */
export const answerKey = (role: "approve" | "decline"): string =>
  `${modifier === "Cmd" ? "⌘" : "Ctrl+"}' ${role === "approve" ? "Y" : "D"}`;

/** How long VS Code waits for the second key of a chord. */
const CHORD_MS = 5000;

/**
 * Swallows the second key of a chord. VS Code cannot do that in a webview, so `Ctrl+' y` would also type "y".
 */
export function keepChordsOutOfText(): void {
  let begunAt = -Infinity;
  const watch = (event: KeyboardEvent) => {
    if (["Shift", "Control", "Meta", "Alt"].includes(event.key)) return;
    if (event.timeStamp - begunAt < CHORD_MS) event.preventDefault();
    const begins = isShortcut(event) && (event.key === "'" || event.code === "Quote");
    begunAt = begins ? event.timeStamp : -Infinity;
  };
  window.addEventListener("keydown", watch, { capture: true });
  window.addEventListener("blur", () => (begunAt = -Infinity));
}
