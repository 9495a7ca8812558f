import * as vscode from "vscode";
import type { Thread } from "../../threads";

/** The usual system setting. VS Code does not tell a command whether its click was part of a double click. */
const DOUBLE_CLICK_MS = 500;

/** Marks a command as run by a click, for buttons that have no Uri to pass. */
export const CLICK = "click";

let clickedAt = -Infinity;

/**
 * The second click of a double click would act again, or on whatever has taken the button's place: the next
 * request, the next hunk, or Undo where Decline was. So all of our buttons in the editor share one clock.
 * Only a click gives its command an argument, so keys can be pressed as fast as one likes.
 */
export function isSecondClick(argument: unknown): boolean {
  if (!(argument instanceof vscode.Uri) && argument !== CLICK) return false;
  if (performance.now() - clickedAt < DOUBLE_CLICK_MS) return true;
  clickedAt = performance.now();
  return false;
}

const underWay = new Set<string>();

/** For work that makes something new from a thread. Asking again before it is there makes no second one. */
export async function unlessUnderWay(thread: Thread, name: string, work: () => Promise<void>): Promise<void> {
  const key = `${name} ${thread.key}`;
  if (underWay.has(key)) return;
  underWay.add(key);
  try {
    await work();
  } finally {
    underWay.delete(key);
  }
}
