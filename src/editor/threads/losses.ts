import type { Losses } from "../../checkout/worktree";
import { plural } from "../../messages/words";

const NAMED_FILES = 10;

/** The detail of Delete's confirmation. `losses` are those of the thread's own worktree, if it has one. */
export function whatDeleteLoses(losses: Losses | "unknown" | undefined): string {
  if (!losses) return "Its messages, draft and checkpoints go for good. Your files stay as they are.";
  const goes =
    "Its messages, draft and checkpoints go for good, and so does its worktree, ignored files included.";
  if (losses === "unknown") return `${goes} Whatever was not applied is lost, and cannot be listed now.`;
  const { files, fileCount, commits } = losses;
  if (fileCount + commits === 0) return `${goes} It has no changes that were not applied.`;
  const lost = [
    ...(fileCount > 0 ? [`changes in ${plural(fileCount, "file")} that were not applied`] : []),
    ...(commits > 0 ? [`${plural(commits, "commit")} on no branch`] : []),
  ];
  const more = fileCount > NAMED_FILES ? [`and ${fileCount - NAMED_FILES} more`] : [];
  const names = [...files.slice(0, NAMED_FILES), ...more].join("\n");
  return `${goes} You would lose ${lost.join(", and ")}. Archive keeps them.\n\n${names}`.trim();
}
