/** Elements where a double click is meant: it steps twice, or selects a word. */
const REPEATABLE = "[data-repeatable], textarea, input:not([type=radio])";
const PRESSABLE = "button, vscode-button";

/**
 * Ignores the second click of a double click, and the repeats of a key held on a button. They would act
 * again, or on the control that has taken the first one's place, such as Redo where Undo was.
 */
export function actOncePerDoubleClick(): void {
  const drop = (event: Event) => {
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  const within = ({ target }: Event, selector: string) =>
    target instanceof Element && target.closest(selector);
  const options = { capture: true };
  let pressedButton = false;
  window.addEventListener(
    "mousedown",
    (event) => {
      if (event.detail <= 1) pressedButton = !!within(event, PRESSABLE);
      // The button may be gone by now, and the second press would select the text in its place.
      else if (pressedButton) event.preventDefault();
    },
    options,
  );
  window.addEventListener(
    "click",
    (event) => event.detail > 1 && !within(event, REPEATABLE) && drop(event),
    options,
  );
  window.addEventListener(
    "keydown",
    (event) => {
      const held = event.repeat && (event.key === "Enter" || event.key === " ");
      if (held && within(event, PRESSABLE) && !within(event, REPEATABLE)) drop(event);
    },
    options,
  );
}
