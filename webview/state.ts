import { batch, computed, type Signal, signal } from "@preact/signals";
import type { Pane } from "../src/messages/actions";
import type { PanelState } from "../src/messages/patch";
import type { Row } from "../src/messages/rows";
import { emptyView, type View } from "../src/messages/view";
import { withFolderNames } from "./folderNames";

/** One signal for each key, so that a patch redraws only what reads that key. */
export const view = Object.fromEntries(
  Object.entries(emptyView).map(([key, value]) => [key, signal(value)]),
) as { [Key in keyof View]: Signal<View[Key]> };

/** A path, or a sentence with one, as the panel words it. */
export const named = (text: string) => withFolderNames(text, view.otherFolders.value);

export const rows = signal<Row[]>([]);

/** Replaced on every request, so that asking for the open pane focuses it again. */
export const pane = signal<{ name: Pane }>({ name: "composer" });

export const covered = computed(() => pane.value.name === "history" || pane.value.name === "inspector");

export function show(name: Pane): void {
  pane.value = { name };
}

/** Loads a row into the page, and returns what to scroll to. */
export type Seek = () => Promise<Element | Range | null>;

/** Set this to scroll the transcript to its end, or to an element in it. */
export const scrollTarget = signal<{ to: "end" | Seek }>();

/** The id of the row that Find is at. */
export const foundRow = signal<string>();

const failures = signal<Partial<Record<string, string>>>({});

export function setFailure(threadKey: string, message: string | undefined): void {
  if (failures.peek()[threadKey] !== message) failures.value = { ...failures.peek(), [threadKey]: message };
}

/** Why the user's last action in the thread on screen failed. */
export const failure = {
  get value() {
    return failures.value[view.key.value];
  },
  set value(message) {
    setFailure(view.key.peek(), message);
  },
};

export function publish(state: PanelState): void {
  batch(() => {
    for (const key of Object.keys(view) as (keyof View)[]) view[key].value = state.view[key];
    rows.value = state.rows;
  });
}
