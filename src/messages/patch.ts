import type { Row } from "./rows";
import { emptyView, type View } from "./view";

export interface PanelState {
  view: View;
  rows: Row[];
}

export const emptyState: PanelState = { view: emptyView, rows: [] };

export interface Patch {
  view?: Partial<View>;
  /** The ids of all rows, when they or their order changed. */
  order?: string[];
  rows?: Row[];
  /** Rows whose text only grew. */
  appended?: { id: string; text: string }[];
}

const same = (a: unknown, b: unknown) =>
  a === b || (typeof a === "object" && JSON.stringify(a) === JSON.stringify(b));

function changedKeys<T extends object>(before: T, after: T): (keyof T)[] {
  const keys = new Set([...Object.keys(before), ...Object.keys(after)] as (keyof T)[]);
  return [...keys].filter((key) => !same(before[key], after[key]));
}

const textOf = (row: Row) => ("text" in row ? row.text : "");

/** Undefined when nothing changed. */
export function diffState(before: PanelState, after: PanelState): Patch | undefined {
  const patch: Patch = {};
  const keys = changedKeys(before.view, after.view);
  if (keys.length) patch.view = Object.fromEntries(keys.map((key) => [key, after.view[key]]));

  const order = after.rows.map((row) => row.id);
  if (order.length !== before.rows.length || order.some((id, index) => id !== before.rows[index]?.id)) {
    patch.order = order;
  }

  const earlier = new Map(before.rows.map((row) => [row.id, row]));
  for (const row of after.rows) {
    const old = earlier.get(row.id);
    if (old === row) continue;
    const changed: string[] | undefined = old && changedKeys(old, row);
    if (changed?.length === 0) continue;
    if (old && changed?.join() === "text" && textOf(row).startsWith(textOf(old))) {
      (patch.appended ??= []).push({ id: row.id, text: textOf(row).slice(textOf(old).length) });
    } else {
      (patch.rows ??= []).push(row);
    }
  }
  return Object.keys(patch).length ? patch : undefined;
}

/** Unchanged objects keep their identity, so that the panel does not draw them again. */
export function applyPatch(state: PanelState, patch: Patch): PanelState {
  const view = patch.view ? { ...state.view, ...patch.view } : state.view;
  if (!patch.order && !patch.rows && !patch.appended) return { view, rows: state.rows };

  const rows = new Map([...state.rows, ...(patch.rows ?? [])].map((row) => [row.id, row]));
  for (const { id, text } of patch.appended ?? []) {
    const row = rows.get(id);
    if (row && "text" in row) rows.set(id, { ...row, text: row.text + text });
  }
  const order = patch.order ?? state.rows.map((row) => row.id);
  return { view, rows: order.flatMap((id) => rows.get(id) ?? []) };
}
