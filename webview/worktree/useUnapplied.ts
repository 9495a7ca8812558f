import { useEffect, useState } from "preact/hooks";
import type { WorktreeView } from "../../src/messages/worktree";
import { ask } from "../host";
import { view } from "../state";

/** Each count has Git look at the whole worktree, so a burst of changes gets one. */
const SETTLE_MS = 150;

/**
 * How many files of the worktree have work that the folder lacks. Commits and the user's own edits are in no list of
 * ours, so Git is asked whenever that may have changed. Undefined until it has answered since the latest transfer.
 */
export function useUnapplied({ state, task, setup, transfer }: WorktreeView): number | undefined {
  const [answer, setAnswer] = useState<{ count: number | undefined; after: string }>();
  const after = `${transfer?.id} ${transfer?.isUndone}`;
  const isQuiet = state === "ready" && !task && !setup && !view.turn.value && !view.movingTo.value;
  const changes = view.review.value?.files.map(({ added, removed }) => `${added} ${removed}`).join();
  const undone = view.review.value?.undoneCount;

  useEffect(() => {
    if (!isQuiet) return;
    const ended = new AbortController();
    let timer: number | undefined;
    const count = async () => {
      const counted = await ask("countUnapplied", {});
      if (!ended.signal.aborted) setAnswer({ count: counted, after });
    };
    const countSoon = () => {
      window.clearTimeout(timer);
      timer = window.setTimeout(() => void count(), SETTLE_MS);
    };
    countSoon();
    window.addEventListener("focus", countSoon, { signal: ended.signal });
    return () => (ended.abort(), window.clearTimeout(timer));
  }, [isQuiet, after, changes, undone]);

  return answer?.after === after ? answer.count : undefined;
}
