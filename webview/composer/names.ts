import { view } from "../state";
import { beforeSending, composerInput, draft, setDraft } from "./draft";

// An attachment is named in the text by its label, which is also what the model sees above its content.

/** The value is the label. There is none if nothing was attached. */
export type Attaching = Promise<{ value?: string; failed: boolean }>;

const mention = (name: string) => `@${name} `;

/** Changes a part of the text, and leaves the caret by the words that it was at. */
function replace(start: number, end: number, text: string, caret: SelectionMode = "preserve"): void {
  const input = composerInput.current;
  if (input?.value !== draft.value) {
    return setDraft(draft.value.slice(0, start) + text + draft.value.slice(end));
  }
  input.setRangeText(text, start, end, caret);
  input.dispatchEvent(new Event("input"));
}

function caret(): number {
  const input = composerInput.current;
  return input?.value === draft.value ? input.selectionEnd : draft.value.length;
}

function insert(name: string): void {
  const at = caret();
  const gap = /\S/.test(draft.value.charAt(at - 1)) ? " " : "";
  replace(at, draft.value[at] === " " ? at + 1 : at, gap + mention(name), "end");
}

/** For what a command has attached. */
export function nameAtCaret(thread: string, labels: string[]): void {
  if (thread !== view.key.value) return;
  for (const label of labels) if (!draft.value.endsWith(mention(label), caret())) insert(label);
}

/** `name` stands at `at` until the label is known, since the user may type on meanwhile. */
export function renameOnceAttached(name: string, at: number, attaching: Attaching): void {
  const thread = view.key.value;
  const renamed = attaching.then((result) => {
    if (thread !== view.key.value || result.value === name) return result;
    const start = draft.value.indexOf(mention(name), at);
    if (!result.value) dropName(name);
    else if (start >= 0) replace(start + 1, start + 1 + name.length, result.value);
    return result;
  });
  beforeSending(renamed);
}

/** For what is pasted or dropped. */
export function nameWhileAttaching(name: string, attaching: Attaching): void {
  const at = caret();
  insert(name);
  renameOnceAttached(name, at, attaching);
}

/** A name goes with its chip, unless the user has written on after it. */
export function dropName(label: string): void {
  const { length } = draft.value;
  if (draft.value.endsWith(mention(label))) replace(length - mention(label).length, length, "");
}

/** A slash after nothing but names begins a command, as it does in an empty composer. */
export const slashAfterNames = (text: string): boolean =>
  text.endsWith(" /") &&
  view.attachments.value.reduce((rest, { label }) => rest.replace(mention(label), ""), text) === "/";
