import type { Comparison, Mark, UndoOptions, UndoOutcome } from "../../changes";
import { requireWorktree } from "../../checkout/checkout";
import type { Thread } from "../../threads";

/** What the review feature lends, so that an Apply is compared, reviewed and undone as a turn is. */
export interface Review {
  showComparisons(title: string, comparisons: Comparison[]): Promise<void>;
  /** Resolves with false if none of the wanted files has anything to review. */
  beginReview(isWanted: (mark: Mark) => boolean): Promise<boolean>;
  carryOut(verb: "Undo", act: (options: UndoOptions) => Promise<UndoOutcome>): Promise<boolean>;
}

export const worktreeOf = ({ checkout }: Thread) => requireWorktree(checkout.worktree);
