import { displayPath } from "../../files/paths";
import type { FileDiff } from "../../messages/rows";
import type { FileUpdate } from "../../protocol/items";

const MAX_DIFF_CHARS = 20_000;
const MAX_ITEM_CHARS = 200_000;

/** Codex sends hunks for an update, but the bare content of a file that is added or deleted. */
function diffLines({ kind, diff }: FileUpdate): string[] {
  const lines = diff ? diff.replace(/\n$/, "").split("\n") : [];
  if (kind.type === "add") return lines.map((line) => `+${line}`);
  if (kind.type === "delete") return lines.map((line) => `-${line}`);
  return hunksOf({ kind, diff }).replace(/\n$/, "").split("\n");
}

/** The hunks of an update, without the remark that Codex appends for a move. */
export function hunksOf({ kind, diff }: Pick<FileUpdate, "kind" | "diff">): string {
  const remark = kind.move_path ? diff.lastIndexOf("\n\nMoved to: ") : -1;
  return remark < 0 ? diff : diff.slice(0, remark);
}

export function fileDiffs(updates: FileUpdate[], folder: string): FileDiff[] {
  const share = Math.min(MAX_DIFF_CHARS, MAX_ITEM_CHARS / updates.length);
  return updates.map((update) => {
    const { type, move_path: movedTo } = update.kind;
    const lines = diffLines(update);
    const diff = lines.join("\n");
    return {
      path: update.path,
      label: displayPath(folder, update.path),
      change: type === "add" || type === "delete" ? type : "update",
      movedTo: movedTo ? displayPath(folder, movedTo) : undefined,
      added: lines.filter((line) => line.startsWith("+")).length,
      removed: lines.filter((line) => line.startsWith("-")).length,
      diff: diff.slice(0, share),
      clipped: diff.length > share,
    };
  });
}
