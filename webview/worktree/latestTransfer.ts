import { computed, effect, signal } from "@preact/signals";
import { view } from "../state";

/** The transfers that a later turn has made old news. The header's menu can still undo them. */
const past = signal<ReadonlySet<string>>(new Set());

effect(() => {
  const id = view.worktree.value?.transfer?.id;
  if (view.turn.value && id && !past.peek().has(id)) past.value = new Set(past.peek()).add(id);
});

/** The latest Apply or Update, until it is undone or a turn begins. */
export const latestTransfer = computed(() => {
  const transfer = view.worktree.value?.transfer;
  return transfer && !transfer.isUndone && !past.value.has(transfer.id) ? transfer : undefined;
});

/** The review has gone to the folder. The worktree's own list would offer a second Review, and an Undo of the wrong copy. */
export const isReviewInFolder = computed(() => {
  const list = view.review.value;
  return (
    latestTransfer.value?.kind === "apply" && list?.reviewedCount === list?.fileCount && !list?.unsureCount
  );
});
