import * as vscode from "vscode";
import type { Comparison, Mark, Scope } from "../../changes";
import type { Thread } from "../../threads";
import { showComparison, showComparisons } from "./copies";

/** Resolves with false if none of the wanted files has anything to review. */
export type BeginReview = (isWanted: (mark: Mark) => boolean) => Promise<boolean>;

async function show(
  title: string,
  comparisons: Comparison[],
  { one = false, live = false } = {},
): Promise<void> {
  if (!comparisons[0]) {
    void vscode.window.showInformationMessage(
      "No file's content has changed, so there is nothing to compare.",
    );
  } else if (one) await showComparison(title, comparisons[0], live);
  else await showComparisons(title, comparisons, live);
}

/** Both sides as they were then. */
export async function showHistory(
  { changes }: Thread,
  scope: Scope,
  unsure: boolean,
  path?: string,
): Promise<void> {
  const what = scope !== "thread" && "turn" in scope ? "Turn" : "Thread";
  const comparisons = (await changes.comparisons(scope, { unsure })).filter(
    (each) => each.path === (path ?? each.path),
  );
  await show(`${unsure ? "Unsure " : ""}Changes in ${what}`, comparisons, { one: !!path });
}

/**
 * The list's files, or one of them, with the file itself on the right. It begins a review while anything is unreviewed,
 * and after that shows what was kept. What is undone or committed is shown as history.
 */
export async function showCurrent(thread: Thread, beginReview: BeginReview, path?: string): Promise<void> {
  const { changes, key } = thread;
  await changes.settled();
  if (await beginReview((mark) => mark.threads.includes(key) && mark.path === (path ?? mark.path))) return;
  const comparisons = await changes.review.comparisons(path);
  if (comparisons.length > 0) return show("Changes in Thread", comparisons, { one: !!path, live: true });
  const { list } = changes.review;
  const scope = list ? changes.review.scope(path) : "thread";
  await showHistory(thread, scope, !(list ?? changes.summary())?.fileCount, path);
}
