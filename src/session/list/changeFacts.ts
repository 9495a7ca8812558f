import { rebased } from "../../base/copies";
import type { FolderChanges } from "../../changes";
import { transferKey, type Worktree } from "../../checkout/worktree";
import type { ListRow } from "./rows";

/** Returns what the log of changes says of any thread, open or not. It holds until the log or the marks change. */
export function changeFacts({ overview, marks }: Pick<FolderChanges, "overview" | "marks">) {
  const marked = new Map<string, string[]>();
  for (const { path, threads } of marks.files) {
    for (const key of threads) {
      if (!marked.get(key)?.push(path)) marked.set(key, [path]);
    }
  }

  return (
    key: string,
    worktree: Worktree | undefined,
  ): Pick<ListRow, "changed" | "unreviewed" | "unapplied"> => {
    const changed = overview.changedBy(key);
    const own = marked.get(key) ?? [];
    if (!worktree) return { changed, unreviewed: own.length, unapplied: 0 };
    // What an Apply has brought into the folder is still the thread's work to review.
    const { repository, top } = worktree.site;
    const applied = (marked.get(transferKey(worktree.name)) ?? []).map((file) =>
      rebased(file, repository, top),
    );
    const latest = worktree.transfers.findLast(({ kind, isUndone }) => kind === "apply" && !isUndone);
    // An Apply takes the marks along, so one that is still here is on a file that was left out.
    const unapplied = Math.max(overview.changedBy(key, latest?.at), own.length);
    return { changed, unreviewed: new Set([...own, ...applied]).size, unapplied };
  };
}
