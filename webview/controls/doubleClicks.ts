/** Where a quick second click means a second step, or selects a word. */
const REPEATABLE = "[data-repeatable], textarea, input:not([type=radio])";
const PRESSABLE = "button, vscode-button";

/**
 * The second click of a double click would act again, or on whatever has taken the control's place,
 * such as Redo where Undo was. A key that is held down on a button would do the same.
 */
export function actOncePerDoubleClick(): void {
  const drop = (event: Event) => {
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  const within = ({ target }: Event, selector: string) =>
    target instanceof Element && target.closest(selector);
  const options = { capture: true };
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
